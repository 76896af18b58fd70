// One domain of a Kogge-Stone recurrence over spans of bits. P says that a carry passes through the
// span, and if it does not, G is the carry that leaves it:
//
//   G ^= P & (G ^ (G << k))        P &= P << k
//
// A span of one bit has P = x ^ y and G = x, with no product, so five steps give the carries. The
// products are two HPC3 gadgets (see mask_field_mul.sv) that share their blinded operand, P.
//
// SEC: all three terms of each product are registered, so the operands may be dependent.
// SEC: the words move up by one position in every step. If they stayed in place, the gates of bit i
// would see the random bit r_i in one cycle and the other domain's P_i ^ r_i in the next, and a
// glitch together with that transition would show both shares of P_i.
(* keep_hierarchy *)
module mask_carry
  import mask_pkg::*;
#(
    parameter bit Second = 1
) (
    input logic clk_i,

    // At most one is set. Two sums of 16 bits begin with step 2, from the operands.
    input logic       and_i,
    input logic [2:1] begin_i,
    input logic [5:2] step_i,
    input logic       wait_i,   // keep the sum

    input share_t x_i,
    input share_t y_i,
    input share_t blind_i,
    input share_t fresh_generate_i,
    input share_t fresh_propagate_i,

    // The other domain
    output share_t blinded_o,
    input  share_t blinded_i,

    output share_t generate_o,  // x & y, after `and_i`
    output share_t sum_o        // x + y, after the last step
);
  share_t blinded_q, factor_g_q, lower_p_q, inner_g_q, inner_p_q;
  share_t outer_g, outer_p, g, p;

  assign outer_g = factor_g_q & blinded_i;
  assign outer_p = lower_p_q & blinded_i;
  assign g = outer_g ^ inner_g_q;
  assign p = outer_p ^ inner_p_q;

  // A word from the step before, moved up by one position and shifted left by 2^(step - 1)
  function automatic share_t lower(share_t word, int step);
    return rotated_left(rotated_left(word, (34 - step) % 32) << (1 << (step - 1)), step - 1);
  endfunction

  // An operand shifted so that bit i concerns the carry into bit i, and moved as that step leaves it
  function automatic share_t entering(share_t word, int step, int distance);
    return rotated_left(word << (step * distance), step - 1) & {32{begin_i[step]}};
  endfunction

  share_t half_sum, moved_g, moved_p, lower_g, lower_p, factor_g, blinded, inner_g, inner_p;

  assign half_sum = x_i ^ y_i;

  always_comb begin
    moved_g = rotated_left(g, 1) & {32{step_i != 0}};
    moved_p = (rotated_left(p, 1) & {32{step_i != 0}}) | (y_i & {32{and_i}});
    lower_g = x_i & {32{and_i}};
    lower_p = '0;
    for (int step = 1; step <= (Second ? 2 : 1); step++) begin
      moved_g |= entering(x_i, step, 1);
      moved_p |= entering(half_sum, step, 1);
      lower_g |= entering(x_i, step, 2);
      lower_p |= entering(half_sum, step, 2);
    end
    for (int step = 2; step <= 5; step++) lower_g |= lower(g, step) & {32{step_i[step]}};
    for (int step = 2; step <= 4; step++) lower_p |= lower(p, step) & {32{step_i[step]}};
  end

  assign factor_g = moved_g ^ lower_g;
  assign blinded = moved_p ^ blind_i;
  assign inner_g = factor_g & blinded;
  assign inner_p = lower_p & blinded;

  // The last step needs no P, so P's register takes x ^ y, freshly masked, for the sum.
  share_t partial_sum;

  if (Second) begin : g_detached
    share_t half_sum_q;

    always_ff @(posedge clk_i) begin
      half_sum_q <= (half_sum & {32{begin_i != 0}}) | (half_sum_q & {32{step_i[4:2] != 0}});
    end

    assign partial_sum = (half_sum_q & {32{step_i[5]}}) | (sum_o & {32{wait_i}});
  end else begin : g_held
    logic unused;
    assign unused = wait_i;
    assign partial_sum = half_sum & {32{step_i[5]}};
  end

  always_ff @(posedge clk_i) begin
    blinded_q  <= blinded;
    factor_g_q <= factor_g;
    lower_p_q  <= lower_p;
    inner_g_q  <= inner_g ^ fresh_generate_i ^ moved_g;
    inner_p_q  <= (inner_p | partial_sum) ^ fresh_propagate_i;
  end

  assign blinded_o = blinded_q;
  assign generate_o = g;
  assign sum_o = inner_p_q ^ rotated_left(g, 32 - 4);

  `SEC_ASSERT(conjunct_crosses_blinded, $past(and_i) -> blinded_o == $past(y_i ^ blind_i))
  `SEC_ASSERT(carries_move_in_every_step,
              $past(step_i != 0) -> blinded_o == $past({p[30:0], p[31]} ^ blind_i))
endmodule
