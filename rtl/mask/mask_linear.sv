// One domain of the operations that work share by share. Both domains get the same random word.
(* keep_hierarchy *)
module mask_linear
  import mask_pkg::*;
#(
    parameter bit Field = 1
) (
    // Operation
    input logic        xor_i,
    input logic        invert_i,
    input logic        shift_i,
    input shift_e      shift_kind_i,
    input logic [ 4:0] distance_i,
    input logic        affine_i,
    input logic [63:0] matrix_i,
    input logic        arith_i,
    input logic        remask_i,
    input logic        subtract_i,

    // Shares
    input  share_t x_i,
    input  share_t y_i,
    input  share_t random_i,
    output share_t result_o
);
  share_t xored, shifted, mapped, addend, other_addend, sum;

  assign xored = (x_i ^ y_i ^ {32{invert_i}}) & {32{xor_i}};

  rotator u_rotator (
      .value_i (x_i & {32{shift_i}}),
      .distance_i,
      .left_i  (shift_kind_i == ShiftLeft),
      .wrap_i  (shift_kind_i == RotateRight),
      .fill_i  (1'b0),
      .result_o(shifted)
  );

  if (Field) begin : g_field
    share_t columns[8];

    for (genvar i = 0; i < 8; i++) begin : g_column
      assign columns[i] = {4{matrix_i[8*i+:8]}};
    end

    byte_matrix u_map (
        .columns_i(columns),
        .vector_i (x_i & {32{affine_i}}),
        .result_o (mapped)
    );
  end else begin : g_no_field
    logic unused_field;
    assign unused_field = ^{affine_i, matrix_i};
    assign mapped = '0;
  end

  assign addend = (x_i & {32{arith_i}}) | (random_i & {32{remask_i}});
  assign other_addend = (y_i & {32{arith_i}}) ^ {32{subtract_i}};
  assign sum = addend + other_addend + 32'(subtract_i);

  assign result_o = arith_i ? sum : (xored | shifted | mapped) ^ random_i;
endmodule
