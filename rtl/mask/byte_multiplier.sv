// Four products modulo x^8 + x^4 + x^3 + x + 1, one in each byte of a word.
module byte_multiplier
  import mask_pkg::*;
(
    input  share_t a_i,
    input  share_t b_i,
    output share_t product_o
);
  share_t multiples[8];  // a, ax, ax^2, ...

  always_comb begin
    multiples[0] = a_i;
    for (int i = 1; i < 8; i++) begin
      multiples[i] = ((multiples[i-1] << 1) & 32'hfefefefe)
          ^ (byte_fill(multiples[i-1], 7) & 32'h1b1b1b1b);
    end
  end

  byte_matrix u_matrix (
      .columns_i(multiples),
      .vector_i (b_i),
      .result_o (product_o)
  );
endmodule
