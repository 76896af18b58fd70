// The one-cycle base operations of RV32I and Zbkb, and the comparison for branches.
//
// SEC: each of the five units has its own gated operands. A carry chain or a shifter that worked
// on every operand would combine neighbouring bits, which may be the shares of a slice word, and
// AND gates that saw the operands of an XOR would combine them with the next instruction's.
module alu
  import core_pkg::*;
(
    input  alu_op_e op_i,
    input  word_t   a_i,
    input  word_t   b_i,
    output word_t   result_o,
    output logic    equal_o,
    output logic    less_o
);
  logic adds, is_logic, shifts, permutes;
  assign adds = op_i[4:2] == 3'b001;
  assign is_logic = op_i[4:3] == 2'b01;
  assign shifts = op_i[4:3] == 2'b10;
  assign permutes = op_i[4:3] == 2'b11;

  word_t add_a, add_b, add_result;
  logic [32:0] sum;
  logic subtracts, compares;

  assign subtracts = adds && op_i[1:0] != 0;
  assign compares = adds && op_i[1];
  operand_gate #(64) u_add_gate (
      .enable_i(adds),
      .value_i ({a_i, b_i}),
      .value_o ({add_a, add_b})
  );
  assign sum = 33'(add_a) + {1'b0, add_b ^ {32{subtracts}}} + 33'(subtracts);
  assign less_o = compares && (!sum[32] != (op_i == AluSlt && add_a[31] != add_b[31]));
  assign equal_o = compares && add_a == add_b;
  assign add_result = compares ? 32'(less_o) : sum[31:0];

  word_t logic_b, and_a, and_b, xor_a, xor_b, logic_result;
  logic conjoins, differs, disjoins;

  assign conjoins = is_logic && !op_i[1];
  assign differs = is_logic && op_i[1];
  assign disjoins = conjoins && op_i[0];
  assign logic_b = b_i ^ {32{op_i[2]}};
  // OR is AND with everything inverted.
  operand_gate #(64) u_and_gate (
      .enable_i(conjoins),
      .value_i ({a_i, logic_b} ^ {64{op_i[0]}}),
      .value_o ({and_a, and_b})
  );
  operand_gate #(64) u_xor_gate (
      .enable_i(differs),
      .value_i ({a_i & {32{op_i != AluCopy}}, logic_b}),
      .value_o ({xor_a, xor_b})
  );
  assign logic_result = (and_a & and_b ^ {32{disjoins}}) | (xor_a ^ xor_b);

  word_t shift_a, shift_result;

  operand_gate u_shift_gate (
      .enable_i(shifts),
      .value_i (a_i),
      .value_o (shift_a)
  );
  rotator u_rotator (
      .value_i   (shift_a),
      .distance_i(b_i[4:0] & {5{shifts}}),
      .left_i    (!op_i[2]),
      .wrap_i    (op_i[0]),
      .fill_i    (op_i[1] && shift_a[31]),
      .result_o  (shift_result)
  );

  word_t permute_result;

  always_comb begin
    permute_result = '0;
    if (permutes) begin
      case (op_i)
        AluPack: permute_result = {b_i[15:0], a_i[15:0]};
        AluPackh: permute_result = {16'b0, b_i[7:0], a_i[7:0]};
        AluRev8: permute_result = {a_i[7:0], a_i[15:8], a_i[23:16], a_i[31:24]};
        AluBrev8: for (int i = 0; i < 32; i++) permute_result[i] = a_i[i^7];
        AluZip: for (int i = 0; i < 32; i++) permute_result[i] = a_i[i/2+16*(i%2)];
        default: for (int i = 0; i < 32; i++) permute_result[i/2+16*(i%2)] = a_i[i];
      endcase
    end
  end

  assign result_o = add_result | logic_result | shift_result | permute_result;

  `SEC_ASSERT_COMB(idle_adder_sees_zero, !(op_i inside {[AluAdd : AluSltu]}) -> {add_a, add_b} == 0)
  `SEC_ASSERT_COMB(idle_and_sees_zero,
                   !(op_i inside {AluAnd, AluOr, AluAndn, AluOrn}) -> {and_a, and_b} == 0)
  `SEC_ASSERT_COMB(idle_xor_sees_zero,
                   !(op_i inside {AluXor, AluCopy, AluXnor}) -> {xor_a, xor_b} == 0)
  `SEC_ASSERT_COMB(idle_shifter_sees_zero, !(op_i inside {[AluSll : AluSra]}) -> shift_a == 0)
  `SEC_ASSERT_COMB(idle_permutation_is_zero, op_i < AluPack -> permute_result == 0)
endmodule
