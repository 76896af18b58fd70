// One domain of the operations that work share by share. Both domains get the same random word.
(* keep_hierarchy *)
module mask_linear
  import mask_pkg::*;
#(
    parameter bit Field  = 1,
    parameter bit Second = 1
) (
    // Operation
    input mask_op_t    op_i,
    input logic [ 4:0] distance_i,
    input logic [63:0] matrix_i,    // zero unless it is used

    // Shares
    input  share_t x_i,
    input  share_t y_i,
    input  share_t random_i,
    output share_t result_o
);
  share_t xored, shifted, mapped, moved, added, addend, other_addend, sum;
  logic unused;

  assign unused = ^{op_i, matrix_i};
  assign xored = (x_i ^ y_i) & {32{op_i.bool_xor}};
  assign added = y_i & {32{Second && op_i.xor_after}};

  rotator u_rotator (
      .value_i ((x_i & {32{op_i.shift}}) ^ (y_i & {32{Second && op_i.xor_before}})),
      .distance_i,
      .left_i  (op_i.shift_kind == ShiftLeft),
      .wrap_i  (op_i.shift_kind == RotateRight),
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
        .vector_i (x_i),
        .result_o (mapped)
    );
  end else begin : g_no_field
    assign mapped = '0;
  end

  always_comb begin
    moved = '0;
    if (Second) begin
      for (int i = 0; i < 4; i++) moved |= unzipped(x_i, i + 1) & {32{op_i.unzips[i]}};
      for (int i = 0; i < 2; i++) begin
        moved |= {y_i[8*i+16+:8], y_i[8*i+:8], x_i[8*i+16+:8], x_i[8*i+:8]} & {32{op_i.packs[i]}};
      end
    end
  end

  assign addend = (x_i & {32{op_i.arith}}) | (random_i & {32{op_i.arith_remask}});
  assign other_addend = (y_i & {32{op_i.arith}}) ^ {32{op_i.subtract}};
  assign sum = addend + other_addend + 32'(op_i.subtract);

  assign result_o = op_i.arith ? sum : (xored | shifted | mapped | moved) ^ added ^ random_i;
endmodule
