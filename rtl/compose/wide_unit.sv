// Joins the lanes' operands into wide numbers, and hands each lane its word of the result.
module wide_unit
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,

    // Hart 0's control
    input group_t   group_i,
    input lane_op_t op_i,
    input logic     branch_i,

    input  wide_operands_t operands_i[Lanes],
    output wide_result_t   wide_o    [Lanes],
    output logic           undecided_o
);
  word_t [Lanes-1:0] a, b, result, late_result;
  logic [Lanes-1:0][63:0] products;
  word_t factor;
  logic active, half, multiplying, equal, less, unused_op;

  assign active = is_in(group_i, Wide);
  assign half = Lanes == 4 && group_i.size == 1;
  assign unused_op = ^op_i;

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    assign {products[i], a[i], b[i]} = operands_i[i];
    assign wide_o[i] = !active || !covers(group_i.size, i) ? '0
        : {multiplying || undecided_o, equal, less, factor, result[i], late_result[i]};
  end

  wide_alu #(
      .Width(32 * Lanes)
  ) u_alu (
      .clk_i,
      .op_i    (op_i.alu),
      .branch_i(active && branch_i),
      .half_i  (half),
      .a_i     (a),
      .b_i     (b),
      .result_o(result),
      .undecided_o,
      .equal_o (equal),
      .less_o  (less)
  );

  wide_multiplier #(
      .Lanes(Lanes)
  ) u_multiplier (
      .clk_i,
      .enable_i     (active && op_i.multiply),
      .kind_i       (op_i.funct3[1:0]),
      .half_i       (half),
      .a_i          (a),
      .b_i          (b),
      .factor_o     (factor),
      .products_i   (products),
      .busy_o       (multiplying),
      .late_result_o(late_result)
  );
endmodule
