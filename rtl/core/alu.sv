// The one-cycle base operations of RV32I and Zbkb, and the comparison for branches.
//
// SEC: each unit has its own gated operands. A carry chain or a shifter that worked on every operand
// would combine neighbouring bits, which may be the shares of a slice word.
module alu
  import core_pkg::*;
(
    input  alu_t  op_i,
    input  word_t a_i,
    input  word_t b_i,
    output word_t result_o,
    output logic  equal_o,
    output logic  less_o
);
  word_t add_a, add_b, add_result;
  logic [32:0] sum;
  logic less;

  operand_gate #(64) u_add_gate (
      .enable_i(op_i.adds),
      .value_i ({a_i, b_i}),
      .value_o ({add_a, add_b})
  );
  assign sum  = 33'(add_a) + {1'b0, add_b ^ {32{op_i.inverts}}} + 33'(op_i.inverts);
  assign less = !sum[32] != (op_i.is_signed && add_a[31] != add_b[31]);
  operand_gate #(2) u_compare_gate (
      .enable_i(op_i.compares),
      .value_i ({less, add_a == add_b}),
      .value_o ({less_o, equal_o})
  );
  assign add_result = (sum[31:0] & {32{op_i.adds && !op_i.compares}}) | 32'(less_o);

  // OR is both the AND and the XOR, and a copy is the XOR with zero.
  word_t logic_a, logic_b, logic_result;

  operand_gate u_a_gate (
      .enable_i(op_i.conjoins || op_i.differs),
      .value_i (a_i),
      .value_o (logic_a)
  );
  operand_gate u_b_gate (
      .enable_i(op_i.conjoins || op_i.differs || op_i.copies),
      .value_i (b_i ^ {32{op_i.inverts}}),
      .value_o (logic_b)
  );
  assign logic_result = (logic_a & logic_b & {32{op_i.conjoins}})
      | ((logic_a ^ logic_b) & {32{op_i.differs || op_i.copies}});

  word_t shift_a, shift_result;
  logic [4:0] distance;

  operand_gate #(37) u_shift_gate (
      .enable_i(op_i.shifts),
      .value_i ({a_i, b_i[4:0]}),
      .value_o ({shift_a, distance})
  );
  rotator u_rotator (
      .value_i   (shift_a),
      .distance_i(distance),
      .left_i    (op_i.left),
      .wrap_i    (op_i.wraps),
      .fill_i    (op_i.is_signed && shift_a[31]),
      .result_o  (shift_result)
  );

  word_t packed_halves, packed_bytes, reversed_bytes, reversed_bits, zipped, unzipped, permuted;

  assign packed_halves = {b_i[15:0], a_i[15:0]};
  assign packed_bytes = {16'b0, b_i[7:0], a_i[7:0]};
  assign reversed_bytes = {a_i[7:0], a_i[15:8], a_i[23:16], a_i[31:24]};

  always_comb begin
    {reversed_bits, zipped, unzipped} = '0;
    if (op_i.permutes[3]) for (int i = 0; i < 32; i++) reversed_bits[i] = a_i[i^7];
    if (op_i.permutes[4]) for (int i = 0; i < 32; i++) zipped[i] = a_i[i/2+16*(i%2)];
    if (op_i.permutes[5]) for (int i = 0; i < 32; i++) unzipped[i/2+16*(i%2)] = a_i[i];
  end

  assign permuted = (packed_halves & {32{op_i.permutes[0]}}) | (packed_bytes & {32{op_i.permutes[1]}})
      | (reversed_bytes & {32{op_i.permutes[2]}}) | reversed_bits | zipped | unzipped;
  assign result_o = add_result | logic_result | shift_result | permuted;

  `SEC_ASSERT_COMB(idle_adder_sees_zero, !op_i.adds -> {add_a, add_b} == 0)
  `SEC_ASSERT_COMB(idle_logic_sees_zero, !op_i.conjoins && !op_i.differs -> logic_a == 0)
  `SEC_ASSERT_COMB(idle_shifter_sees_zero, !op_i.shifts -> shift_a == 0)
  `SEC_ASSERT_COMB(idle_permutation_is_zero, op_i.permutes == 0 -> permuted == 0)
endmodule
