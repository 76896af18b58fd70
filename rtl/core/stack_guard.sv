// Stops an addition or subtraction that would put sp below a limit, and remembers the lowest sp.
module stack_guard
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // The instruction in the execute stage
    input  logic  moves_i,
    input  word_t pointer_i,
    input  logic  retire_i,
    output logic  overflow_o,

    // Its CSR access
    input  logic [11:0] number_i,
    input  logic        write_i,
    input  word_t       written_i,
    output logic        exists_o,
    output word_t       value_o,

    // Harts in lockstep work on hart 0's stack.
    input  logic  follows_i,
    input  word_t leader_limit_i,
    output word_t limit_o
);
  localparam logic [11:0] Limit = 12'h7c5, Lowest = 12'h7c6;

  logic [31:2] limit_q, lowest_q;
  logic unused;

  assign limit_o = {limit_q, 2'b00};
  assign overflow_o = moves_i && pointer_i[31:2] < (follows_i ? leader_limit_i[31:2] : limit_q);
  assign exists_o = number_i inside {Limit, Lowest};
  assign value_o = number_i == Limit ? limit_o : number_i == Lowest ? {lowest_q, 2'b00} : '0;
  assign unused = ^{pointer_i[1:0], written_i[1:0], leader_limit_i[1:0]};

  always_ff @(posedge clk_i) begin
    if (moves_i && retire_i && pointer_i[31:2] < lowest_q) lowest_q <= pointer_i[31:2];
    if (write_i && number_i == Limit) limit_q <= written_i[31:2];
    if (write_i && number_i == Lowest) lowest_q <= written_i[31:2];
    if (rst_i) {limit_q, lowest_q} <= '0;
  end
endmodule
