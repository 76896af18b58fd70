// One half of the register file, with its own result pipeline and forwarding paths.
//
// SEC: the even bank carries share 0 and the odd bank share 1, and they have no wire in common, so
// the shares of an Xmask operand or result neither meet nor follow one another.
// SEC: each slot has its own results and its own way into the registers. A register thus sees the
// word that replaces it, but not the results of the instructions before and after.
module bank
  import core_pkg::*;
#(
    parameter bit Odd   = 0,
    parameter int Slots = 2
) (
    input logic clk_i,

    // Decode stage: the two source operands
    input  source_t source_i [2],
    output word_t   operand_o[2],

    // Results. Those of the execute stage are zero unless they are for this bank.
    input slots_t     execute_result_i,
    input word_t      late_result_i,
    input logic [1:0] take_late_i,

    // Writeback stage
    input write_t write_i,

    // The results in the last two stages, for redundant harts to compare
    output slots_t memory_o,
    output slots_t writeback_o
);
  localparam int First = Odd ? 0 : 1;  // x0 has no storage

  word_t registers_q[First:15];
  word_t memory_q[2], writeback_q[2], written_q[2];
  slots_t early, late, written;

  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    localparam int Previous = (slot + 1) % Slots;

    operand_gate u_late_gate (
        .enable_i(take_late_i[slot]),
        .value_i (late_result_i),
        .value_o (late[slot])
    );

    assign early[slot] = memory_q[slot];
    assign memory_o[slot] = memory_q[slot] | late[slot];
    assign writeback_o[slot] = writeback_q[slot];
    assign written[slot] = written_q[slot];

    always_ff @(posedge clk_i) begin
      memory_q[slot] <= slot < Slots ? execute_result_i[Previous] : '0;
      writeback_q[slot] <= slot < Slots ? memory_o[Previous] : '0;
      written_q[slot] <= slot < Slots ? writeback_q[Previous] : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    for (int pair = First; pair < 16; pair++) begin
      registers_q[pair] <= (registers_q[pair] & {32{write_i.keeps[pair]}})
          | (writeback_q[0] & {32{write_i.takes[0][pair]}})
          | (writeback_q[1] & {32{write_i.takes[1][pair]}});
    end
  end

  for (genvar port = 0; port < 2; port++) begin : g_port
    source_t source;
    word_t stored;
    logic unused;

    assign source = source_i[port];
    assign unused = ^{source.registers[0], write_i};  // x0 has no lines

    // SEC: word lines and an OR, since the inner nodes of a multiplexer tree would switch between
    // registers that the instruction does not name. An unused port reads zero.
    always_comb begin
      stored = '0;
      for (int pair = First; pair < 16; pair++) begin
        stored |= registers_q[pair] & {32{source.registers[pair]}};
      end
    end

    word_t forwarded;
    word_select #(9) u_forward (
        .select_i({source.execute, source.memory, source.late, source.writeback, source.written}),
        .words_i ({execute_result_i, early, late_result_i, writeback_o, written}),
        .word_o  (forwarded)
    );

    assign operand_o[port] = stored | forwarded;

    `SEC_ASSERT(unused_port_reads_zero, source == 0 -> operand_o[port] == 0)
    `SEC_ASSERT(one_source_at_most, $onehot0(source))
  end
endmodule
