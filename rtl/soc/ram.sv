// Main memory, with one port for instructions and one for data. Reads take a cycle.
module ram
  import core_pkg::*;
#(
    parameter int AddressBits = 15  // of a word address
) (
    input logic clk_i,

    input  logic [AddressBits-1:0] fetch_address_i,
    output word_t                  instruction_o,

    input  access_t                access_i,
    input  logic [AddressBits-1:0] address_i,
    input  word_t                  write_data_i,
    output word_t                  read_data_o
);
  // A word fetched while it is written may be the old or the new one: fence.i fetches it again.
  (* no_rw_check, ram_style = "block" *) logic [31:0] words_q[2**AddressBits];

  word_t instruction_q;
  always_ff @(posedge clk_i) instruction_q <= words_q[fetch_address_i];
  assign instruction_o = instruction_q;

  // SEC: the output returns to zero after a read. If it held its word, two loads would be
  // combined however far apart the program keeps them. Written as a reset, as in Vivado's template
  // (UG901), that happens inside the block RAM.
  always_ff @(posedge clk_i) begin
    if (!access_i.read) read_data_o <= '0;
    else read_data_o <= words_q[address_i];
    for (int i = 0; i < 4; i++) begin
      if (access_i.write[i]) words_q[address_i][8*i+:8] <= write_data_i[8*i+:8];
    end
  end

  `SEC_ASSERT(ram_output_returns_to_zero, !$past(access_i.read) -> read_data_o == 0)
endmodule
