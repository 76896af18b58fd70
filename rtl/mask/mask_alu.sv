// The masked ALU and its operand registers. Array index d is the domain of share d.
//
// SEC: a value passes from one domain to the other only through a register, after a fresh random
// word has blinded it. The units' modules keep their hierarchy, since synthesis would otherwise be
// free to cancel the masks.
module mask_alu
  import mask_pkg::*;
#(
    parameter bit Field = 1,
    parameter bit Second = 1,
    parameter bit Blinding = 1
) (
    input logic clk_i,
    input logic rst_i,

    // Decode stage
    input logic   hold_i,
    input logic   take_x_i,
    input logic   take_y_i,
    input logic   take_matrix_i,
    input logic   take_square_i,
    input share_t x_i          [2],
    input share_t y_i          [2],

    // Execute stage; the late result belongs to the instruction in the memory stage.
    input  mask_op_t   op_i,
    input  logic [4:0] distance_i,
    output logic       busy_o,
    output logic       due_o,
    output share_t     result_o     [2],
    output share_t     late_result_o[2],

    // Random generator
    input  share_t      random_i      [RandomWords],
    output word_count_t random_words_o
);
  share_t x[2], y[2], matrix[2], sum[2], product[2];
  share_t refresh;
  logic linear_random;
  word_count_t adder_words;

  assign linear_random = op_i.bool_xor || op_i.shift || op_i.affine || op_i.arith_remask
      || {op_i.unzips, op_i.packs} != 0;
  assign refresh = random_i[LastWord] & {32{linear_random}};
  assign random_words_o = adder_words + 3'({op_i.field_mul, linear_random});

  for (genvar d = 0; d < 2; d++) begin : g_domain
    share_t x_q, y_q, matrix_q, square;

    assign square = SquareMatrix[32*d+:32];

    // SEC: both domains need the whole matrix, so it has a register that never holds a share.
    always_ff @(posedge clk_i) begin
      if (!hold_i) begin
        x_q <= x_i[d] & {32{take_x_i}};
        y_q <= y_i[d] & {32{take_y_i}};
      end
      matrix_q <= (y_i[d] & {32{take_matrix_i}}) | (square & {32{take_square_i}});
    end

    assign x[d] = x_q ^ {32{d == 0 && op_i.invert_x}};
    assign y[d] = y_q;
    assign matrix[d] = matrix_q;

    mask_linear #(
        .Field (Field),
        .Second(Second)
    ) u_linear (
        .op_i,
        .distance_i,
        .matrix_i({matrix[1], matrix[0]}),
        .x_i     (x[d]),
        .y_i     (y[d]),
        .random_i(refresh),
        .result_o(result_o[d])
    );

    assign late_result_o[d] = sum[d] | product[d];

    `SEC_ASSERT(unused_x_is_zero, $past(!hold_i && !take_x_i) -> x_q == 0)
    `SEC_ASSERT(unused_y_is_zero, $past(!hold_i && !take_y_i) -> y_q == 0)
    `SEC_ASSERT(matrix_holds_no_share, !op_i.affine -> matrix_q == 0)
    `SEC_ASSERT(idle_masked_alu_gives_zero, op_i == 0 -> result_o[d] == 0)
  end

  mask_adder #(
      .Second(Second)
  ) u_adder (
      .clk_i,
      .rst_i,
      .op_i,
      .x_i           (x),
      .y_i           (y),
      .busy_o,
      .due_o,
      .late_result_o (sum),
      .random_i,
      .random_words_o(adder_words)
  );

  if (Field) begin : g_field
    share_t blinded[2], blind, fresh;

    assign blind = random_i[0] & {32{Blinding && op_i.field_mul}};
    assign fresh = random_i[1] & {32{op_i.field_mul}};

    for (genvar d = 0; d < 2; d++) begin : g_domain
      mask_field_mul #(
          .Second(Second)
      ) u_mul (
          .clk_i,
          .squarings_i  (op_i.squarings),
          .x_i          (x[d] & {32{op_i.field_mul}}),
          .y_i          (y[d] & {32{op_i.field_mul}}),
          .blind_i      (blind),
          .fresh_i      (fresh),
          .blinded_o    (blinded[d]),
          .blinded_i    (blinded[1-d]),
          .late_result_o(product[d])
      );

      `SEC_ASSERT(factor_gets_a_fresh_blind,
                  Blinding && op_i.field_mul -> u_mul.blind_i == random_i[0])
      `SEC_ASSERT(idle_field_multiplier_sees_zero,
                  !op_i.field_mul -> {u_mul.x_i, u_mul.y_i} == 0)
    end
  end else begin : g_no_field
    assign product = '{default: '0};
  end
endmodule
