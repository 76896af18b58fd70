// One domain of the Kogge-Stone recurrence
//
//   G ^= P & (G << k)        P &= P << k
//
// as two HPC3 gadgets (see mask_field_mul.sv) that share their blinded operand, P.
//
// SEC: all three terms of each product are registered, so the operands may be dependent.
// SEC: the words move up by one position in every step. If they stayed in place, the gates of bit i
// would see the random bit r_i in one cycle and the other domain's P_i ^ r_i in the next, and a
// glitch together with that transition would show both shares of P_i.
(* keep_hierarchy *)
module mask_carry
  import mask_pkg::*;
(
    input logic clk_i,

    input logic       first_i,
    input logic [5:1] step_i,
    input share_t     x_i,      // zero except in the first step and the last
    input share_t     y_i,
    input share_t     blind_i,
    input share_t     fresh_generate_i,
    input share_t     fresh_propagate_i,

    // The other domain
    output share_t blinded_o,
    input  share_t blinded_i,

    output share_t generate_o,  // x & y, after the first step
    output share_t sum_o        // x + y, after the last step
);
  share_t blinded_q, lower_g_q, lower_p_q, inner_g_q, inner_p_q;
  share_t outer_g, outer_p, g, p;

  assign outer_g = lower_g_q & blinded_i;
  assign outer_p = lower_p_q & blinded_i;
  assign g = outer_g ^ inner_g_q;
  assign p = outer_p ^ inner_p_q;

  // A word from the step before, moved up by one position and shifted left by 2^(step - 1)
  function automatic share_t lower(share_t word, int step);
    return rotated_left(rotated_left(word, (33 - step) % 32) << (1 << (step - 1)), step);
  endfunction

  share_t moved_g, moved_p, lower_g, lower_p, blinded, inner_g, inner_p, half_sum;

  assign moved_g = rotated_left(g, 1) & {32{step_i != 0}};
  assign moved_p = rotated_left(p, 1) & {32{step_i != 0}};

  always_comb begin
    lower_g = x_i & {32{first_i}};
    lower_p = '0;
    for (int step = 1; step <= 5; step++) lower_g |= lower(g, step) & {32{step_i[step]}};
    for (int step = 1; step <= 4; step++) lower_p |= lower(p, step) & {32{step_i[step]}};
  end

  // The last step needs no P, so P's register takes x ^ y again, freshly masked, for the sum.
  assign half_sum = x_i ^ y_i;
  assign blinded = (moved_p | (y_i & {32{first_i}})) ^ blind_i;
  assign inner_g = lower_g & blinded;
  assign inner_p = lower_p & blinded;

  always_ff @(posedge clk_i) begin
    blinded_q <= blinded;
    lower_g_q <= lower_g;
    lower_p_q <= lower_p;
    inner_g_q <= inner_g ^ fresh_generate_i ^ moved_g;
    inner_p_q <= (inner_p | half_sum) ^ fresh_propagate_i;
  end

  assign blinded_o = blinded_q;
  assign generate_o = g;
  assign sum_o = inner_p_q ^ (rotated_left(g, 32 - 5) << 1);

  `SEC_ASSERT(addend_crosses_blinded, $past(first_i) -> blinded_o == $past(y_i ^ blind_i))
  `SEC_ASSERT(carries_move_in_every_step,
              $past(step_i != 0) -> blinded_o == $past({p[30:0], p[31]} ^ blind_i))
endmodule
