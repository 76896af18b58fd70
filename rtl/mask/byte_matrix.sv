// Four 8 x 8 matrix-vector products over GF(2), one in each byte of a word.
module byte_matrix
  import mask_pkg::*;
(
    input  share_t columns_i[8],
    input  share_t vector_i,
    output share_t result_o
);
  share_t terms[8];

  always_comb for (int i = 0; i < 8; i++) terms[i] = columns_i[i] & byte_fill(vector_i, i);

  assign result_o = terms[0] ^ terms[1] ^ terms[2] ^ terms[3]
      ^ terms[4] ^ terms[5] ^ terms[6] ^ terms[7];
endmodule
