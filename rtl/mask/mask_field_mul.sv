// One domain of mask.f.mul: the HPC3 gadget (Knichel and Moradi, "Low-Latency Hardware Private
// Circuits") over GF(2^8). With d this domain and e the other, it computes
//
//   z_d = [x_d] [y_e + r] + [x_d (y_d + r) + s]        where [ ] is a register
//
// SEC: it needs as many multipliers as the domain-oriented product for independent inputs, but no
// multiplier sees an unblinded share of the other domain. Dependent operands, and a value that is
// x in one instruction and y in the next, are therefore harmless.
(* keep_hierarchy *)
module mask_field_mul
  import mask_pkg::*;
#(
    parameter bit Second = 1
) (
    input logic clk_i,

    input logic [3:1] squarings_i,  // of x first, one-hot

    input share_t x_i,
    input share_t y_i,
    input share_t blind_i,  // r
    input share_t fresh_i,  // s

    // The other domain
    output share_t blinded_o,
    input  share_t blinded_i,

    output share_t late_result_o
);
  share_t blinded, inner, outer, x_q, blinded_q, inner_q;

  share_t powers[4], x;

  // Squaring is linear, so a share of the square is the square of the share.
  always_comb begin
    powers[0] = x_i;
    x = x_i & {32{!Second || squarings_i == 0}};
    for (int n = 1; n <= 3; n++) begin
      powers[n] = '0;
      for (int i = 0; i < 8; i++) powers[n] ^= {4{SquareMatrix[8*i+:8]}} & byte_fill(powers[n-1], i);
      x |= powers[n] & {32{Second && squarings_i[n]}};
    end
  end

  assign blinded = y_i ^ blind_i;

  byte_multiplier u_inner (
      .a_i      (x),
      .b_i      (blinded),
      .product_o(inner)
  );

  always_ff @(posedge clk_i) begin
    x_q <= x;
    blinded_q <= blinded;
    inner_q <= inner ^ fresh_i;
  end

  byte_multiplier u_outer (
      .a_i      (x_q),
      .b_i      (blinded_i),
      .product_o(outer)
  );

  assign blinded_o = blinded_q;
  assign late_result_o = outer ^ inner_q;

  `SEC_ASSERT(factor_crosses_blinded, blinded_o == $past(y_i ^ blind_i))
endmodule
