// The ARX element's ALU. It takes an instruction in one cycle and gives the result in the next.
//
// Every result leaves through the adder, so that no multiplexer follows the carry chain: a logic
// operation adds zero.
module arx_alu
  import arx_pkg::*;
(
    input logic clk_i,

    input  operation_e operation_i,
    input  lanes_e     lanes_i,
    input  data_t      a_i,
    input  data_t      b_i,
    output data_t      result_o
);
  typedef enum logic [1:0] {
    Pass,
    Xor,
    And,
    Or
  } function_e;

  (* fsm_encoding = "none" *) function_e function_q;
  data_t b, a_q, b_q, addend_q, augend;
  logic subtract;
  // A spare bit below each 16 bits of the adder passes the carry on, or gives a lane its first.
  logic [3:0] joined, spare_augend_q, spare_addend_q, unused_spare;
  logic [67:0] left, right, sum;

  assign subtract = operation_i == OpSub;
  assign b = b_i ^ {64{subtract}};
  assign joined = {lanes_i != Lanes16, lanes_i == Lanes64, lanes_i != Lanes16, 1'b0};

  always_ff @(posedge clk_i) begin
    a_q <= a_i;
    b_q <= b;
    addend_q <= operation_i == OpAdd || subtract ? b : '0;
    spare_augend_q <= joined | {4{subtract}};
    spare_addend_q <= ~joined & {4{subtract}};
    case (operation_i)
      OpXor: function_q <= Xor;
      OpAnd: function_q <= And;
      OpOr: function_q <= Or;
      default: function_q <= Pass;
    endcase
  end

  always_comb begin
    unique case (function_q)
      Pass: augend = a_q;
      Xor:  augend = a_q ^ b_q;
      And:  augend = a_q & b_q;
      Or:   augend = a_q | b_q;
    endcase
  end

  assign sum = left + right;
  for (genvar i = 0; i < 4; i++) begin : g_quarter
    assign left[17*i+:17] = {augend[16*i+:16], spare_augend_q[i]};
    assign right[17*i+:17] = {addend_q[16*i+:16], spare_addend_q[i]};
    assign {result_o[16*i+:16], unused_spare[i]} = sum[17*i+:17];
  end
endmodule
