// One half of the register file, with its own result pipeline and forwarding paths.
//
// SEC: the even bank carries share 0 and the odd bank share 1, and they have no wire in common, so
// the shares of an Xmask operand or result neither meet nor follow one another.
module bank
  import core_pkg::*;
#(
    parameter bit Odd = 0
) (
    input logic clk_i,

    // Decode stage: the two source operands
    input  logic [3:0] pair_i   [2],
    input  source_t    source_i [2],
    output word_t      operand_o[2],

    // Results, zero unless they are for this bank
    input word_t execute_result_i,
    input word_t late_result_i,

    // Writeback stage
    input logic       write_i,
    input logic [3:0] write_pair_i,

    // The results in the last two stages, for redundant harts to compare
    output word_t memory_o,
    output word_t writeback_o
);
  localparam int First = Odd ? 0 : 1;  // x0 has no storage

  word_t registers_q[First:15];
  word_t memory_q, memory_result, writeback_q;

  assign memory_result = memory_q | late_result_i;
  assign memory_o = memory_result;
  assign writeback_o = writeback_q;

  always_ff @(posedge clk_i) begin
    memory_q <= execute_result_i;
    writeback_q <= memory_result;
    for (int pair = First; pair < 16; pair++) begin
      if (write_i && write_pair_i == 4'(pair)) registers_q[pair] <= writeback_q;
    end
  end

  for (genvar port = 0; port < 2; port++) begin : g_port
    logic [15:0] word_line;
    word_t stored;

    // SEC: word lines and an OR, since the inner nodes of a multiplexer tree would switch between
    // registers that the instruction does not name. An unused port reads zero.
    assign word_line = 16'(source_i[port].registers) << pair_i[port];
    always_comb begin
      stored = '0;
      for (int pair = First; pair < 16; pair++) stored |= registers_q[pair] & {32{word_line[pair]}};
    end

    assign operand_o[port] = stored
        | (execute_result_i & {32{source_i[port].execute}})
        | (memory_result & {32{source_i[port].memory}})
        | (writeback_q & {32{source_i[port].writeback}});

    `SEC_ASSERT(unused_port_reads_zero, source_i[port] == 0 -> operand_o[port] == 0)
    `SEC_ASSERT(bypassed_register_is_not_read, !source_i[port].registers -> stored == 0)
  end
endmodule
