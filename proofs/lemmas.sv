// The algebra that takes what xmask.sv proves of the shares to the unmasked results.
module lemmas
  import mask_pkg::*;
  import carry_pkg::*;
  import field_pkg::*;
  import xmask_pkg::rotated, xmask_pkg::zip;
(
    input share_t [1:0] x_i,
    input share_t [1:0] y_i,
    input share_t       r_i,
    input matrix_t      matrix_i
);
  // Arithmetic shares
  always_comb begin
    a_mask : assert ((r_i + x_i[0]) - r_i == x_i[0] && r_i - (r_i - x_i[0]) == x_i[0]);
    a_remask : assert ((x_i[0] + r_i) - (x_i[1] + r_i) == x_i[0] - x_i[1]);
    a_add :
    assert ((x_i[0] + y_i[0]) - (x_i[1] + y_i[1]) == (x_i[0] - x_i[1]) + (y_i[0] - y_i[1]));
    a_sub :
    assert ((x_i[0] - y_i[0]) - (x_i[1] - y_i[1]) == (x_i[0] - x_i[1]) - (y_i[0] - y_i[1]));
  end

  share_t [1:0] each, whole;

  assign each  = rotated(x_i, r_i[4:0]);
  assign whole = rotated({2{x_i[0] ^ x_i[1]}}, r_i[4:0]);
  always_comb linear_rotation : assert ((each[0] ^ each[1]) == whole[0]);

  // The steps of the adder, and subtraction by way of it
  always_comb begin
    b_add : assert (added(x_i[0], y_i[0], 1) == x_i[0] + y_i[0]);
    b_add2 :
    assert (added(zip(x_i[0]), zip(y_i[0]), 2)
        == zip({x_i[0][31:16] + y_i[0][31:16], x_i[0][15:0] + y_i[0][15:0]}));
    b_sub2 : assert (~(~x_i[0][15:0] + y_i[0][15:0]) == x_i[0][15:0] - y_i[0][15:0]);
    b_sub : assert (~(~x_i[0] + y_i[0]) == x_i[0] - y_i[0]);
  end

  // The RTL's multiplier and matrix are those of the specification, in each byte.
  share_t multiplied, mapped, columns[8];

  byte_multiplier u_multiplier (
      .a_i      (x_i[0]),
      .b_i      (y_i[0]),
      .product_o(multiplied)
  );

  byte_matrix u_matrix (
      .columns_i(columns),
      .vector_i (x_i[0]),
      .result_o (mapped)
  );

  for (genvar i = 0; i < 8; i++) begin : g_column
    assign columns[i] = {4{matrix_i[i]}};
  end

  for (genvar i = 0; i < 32; i += 8) begin : g_byte
    always_comb begin
      multiplier : assert (multiplied[i+:8] == product(x_i[0][i+:8], y_i[0][i+:8]));
      matrix : assert (mapped[i+:8] == image(matrix_i, x_i[0][i+:8]));
    end
  end

  // product(a, u) is image(multiples(a), u), so it is linear in a and in u if `multiples` is linear
  // and `image` is linear in both arguments. That is an induction over the vector's bits.
  byte_t a, b;
  matrix_t other;
  logic [8:0] in_vector, in_matrix;

  assign {a, b} = x_i[0][15:0];
  assign other = y_i;

  for (genvar n = 0; n <= 8; n++) begin : g_bits
    assign in_vector[n] =
        image(matrix_i, a ^ b, n) == (image(matrix_i, a, n) ^ image(matrix_i, b, n));
    assign in_matrix[n] =
        image(matrix_i ^ other, a, n) == (image(matrix_i, a, n) ^ image(other, a, n));
  end

  // Whether bit 0 is set, and each bit implies the next
  function automatic logic inductive(logic [8:0] holds);
    return (~{holds[7:0], 1'b1} | holds) == '1;
  endfunction

  always_comb begin
    linear_in_vector : assert (inductive(in_vector));
    linear_in_matrix : assert (inductive(in_matrix));
    linear_multiples : assert (multiples(a ^ b) == (multiples(a) ^ multiples(b)));
    square : assert (image(SquareMatrix, a) == product(a, a));
    fips_197 : assert (product(8'h57, 8'h83) == 8'hc1);
  end
endmodule
