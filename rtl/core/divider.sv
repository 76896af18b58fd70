// div, divu, rem and remu (kind 0 to 3) by restoring division.
//
// SEC: 34 cycles whatever the operands, and the registers are cleared after the last one.
module divider
  import core_pkg::*;
(
    input  logic       clk_i,
    input  logic       enable_i,
    input  logic [1:0] kind_i,
    input  word_t      a_i,
    input  word_t      b_i,
    output logic       busy_o,
    output word_t      result_o
);
  logic [5:0] step_q;
  word_t remainder_q, quotient_q;

  logic first, done, a_negative, b_negative, negate, negative_q;
  word_t magnitude, signed_value;
  logic [32:0] shifted, difference;

  assign first = step_q == 0;
  assign done = step_q == 33;
  assign a_negative = !kind_i[0] && a_i[31];
  assign b_negative = !kind_i[0] && b_i[31];

  // One negation serves the dividend in the first cycle and the result in the last.
  assign magnitude = first ? a_i : kind_i[1] ? remainder_q : quotient_q;
  assign negate = first ? a_negative : negative_q;
  assign signed_value = (magnitude ^ {32{negate}}) + 32'(negate);

  assign shifted = {remainder_q, quotient_q[31]};
  assign difference = shifted + {1'b1, b_i ^ {32{!b_negative}}} + 33'(!b_negative);

  always_ff @(posedge clk_i) begin
    negative_q <= kind_i[1] ? a_negative : a_negative != b_negative && b_i != 0;
    step_q <= step_q + 1;
    if (!busy_o) begin
      step_q <= '0;
      remainder_q <= '0;
      quotient_q <= '0;
    end else if (first) begin
      quotient_q <= signed_value;
    end else begin
      remainder_q <= difference[32] ? shifted[31:0] : difference[31:0];
      quotient_q  <= {quotient_q[30:0], !difference[32]};
    end
  end

  assign busy_o   = enable_i && !done;
  assign result_o = signed_value & {32{done}};

  `SEC_ASSERT(division_takes_34_cycles, enable_i -> busy_o == (step_q != 33))
  `SEC_ASSERT(division_skips_no_step, step_q == ($past(busy_o) ? $past(step_q) + 6'd1 : 6'd0))
  `SEC_ASSERT(divider_is_cleared, $past(!busy_o) -> {remainder_q, quotient_q} == 0)
endmodule
