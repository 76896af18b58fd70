// The datapath: registers, execution units and the data port. Control tells it what to do.
//
// SEC: every operand register, unit input and result is zero unless the instruction in its stage
// uses it. A value can thus follow another on a wire only if their instructions are adjacent.
module lane
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
  import mask_pkg::*;
#(
    parameter config_t Config = DefaultConfig
) (
    input logic clk_i,
    input logic rst_i,

    // Control, decode stage
    input read_t  read_a_i,
    input read_t  read_b_i,
    input route_t route_i,
    input word_t  operand_immediate_i,
    input logic   issue_i,

    // Control, execute stage
    input  lane_op_t       op_i,
    input  mask_op_t       mask_op_i,
    input  word_t          immediate_i,
    input  logic     [1:0] execute_banks_i,
    output logic           busy_o,
    input  logic           hold_i,
    output logic           equal_o,
    output logic           less_o,
    output logic           misaligned_o,
    output word_t          stack_pointer_o,
    output word_t          csr_operand_o,
    input  word_t          csr_value_i,

    // Control, memory and writeback stages
    input logic [1:0] memory_banks_i,
    input reg_ref_t   writeback_i,

    // Data port
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    grant_i,
    input  word_t   read_data_i,

    // Random generator
    input  word_t      random_i      [RandomWords],
    output logic [1:0] random_words_o,

    // Composition
    input  logic           is_wide_i,
    input  wide_result_t   wide_i,
    output wide_operands_t operands_o,
    output lane_results_t  results_o
);
  logic hold, divide_busy, memory_busy, mask_busy;
  route_t route;

  assign busy_o = divide_busy || memory_busy || mask_busy || wide_i.busy;
  assign hold = hold_i && !rst_i;
  assign route = issue_i ? route_i : '0;

  // Registers. Index 0 is the even bank; index 1 is the odd bank, whose words are bit-reversed.
  word_t port_a[2], port_b[2], masked_result[2], masked_late_result[2];
  word_t base_result, base_late_result, in_memory[2], in_writeback[2];

  for (genvar side = 0; side < 2; side++) begin : g_bank
    logic [3:0] pair[2];
    source_t source[2];
    word_t operand[2], result, late_result;

    assign pair = '{read_a_i.pair, read_b_i.pair};
    assign source = '{read_a_i.bank[side], read_b_i.bank[side]};
    assign result = masked_result[side] | (base_result & {32{execute_banks_i[side]}});
    assign late_result = masked_late_result[side] | (base_late_result & {32{memory_banks_i[side]}});

    bank #(
        .Odd(side == 1)
    ) u_bank (
        .clk_i,
        .pair_i          (pair),
        .source_i        (source),
        .operand_o       (operand),
        .execute_result_i(side == 1 ? reversed(result) : result),
        .late_result_i   (side == 1 ? reversed(late_result) : late_result),
        .write_i         (writeback_i.banks[side]),
        .write_pair_i    (writeback_i.pair),
        .memory_o        (in_memory[side]),
        .writeback_o     (in_writeback[side])
    );

    assign port_a[side] = operand[0];
    assign port_b[side] = operand[1];
  end

  // Base units
  word_t a, b, alu_result, product, quotient, loaded, sampled, skiva_result;
  logic [63:0] whole_product;
  logic equal, less;

  base_operand u_a (
      .clk_i,
      .hold_i    (hold),
      .banks_i   (route.a_banks),
      .even_i    (port_a[0]),
      .odd_i     (port_a[1]),
      .constant_i('0),
      .value_o   (a)
  );

  base_operand u_b (
      .clk_i,
      .hold_i    (hold),
      .banks_i   (route.b_banks),
      .even_i    (port_b[0]),
      .odd_i     (port_b[1]),
      .constant_i(operand_immediate_i & {32{route.b_immediate}}),
      .value_o   (b)
  );

  alu u_alu (
      .op_i    (op_i.alu),
      .a_i     (a),
      .b_i     (b),
      .result_o(alu_result),
      .equal_o (equal),
      .less_o  (less)
  );

  assign equal_o = equal || wide_i.equal;
  assign less_o  = less || wide_i.less;

  operand_gate u_stack_gate (
      .enable_i(op_i.to_sp),
      .value_i (alu_result | wide_i.result),
      .value_o (stack_pointer_o)
  );

  multiplier u_multiplier (
      .clk_i,
      .kind_i       (op_i.funct3[1:0]),
      .a_i          (a & {32{op_i.multiply}}),
      .b_i          ((is_wide_i ? wide_i.factor : b) & {32{op_i.multiply}}),
      .late_result_o(product),
      .product_o    (whole_product)
  );

  divider u_divider (
      .clk_i,
      .enable_i(op_i.divide),
      .kind_i  (op_i.funct3[1:0]),
      .a_i     (a & {32{op_i.divide}}),
      .b_i     (b & {32{op_i.divide}}),
      .busy_o  (divide_busy),
      .result_o(quotient)
  );

  load_store u_load_store (
      .clk_i,
      .load_i       (op_i.load),
      .store_i      (op_i.store),
      .funct3_i     (op_i.funct3),
      .base_i       (a & {32{op_i.load || op_i.store || op_i.jump_register}}),
      .offset_i     (immediate_i),
      .data_i       (b & {32{op_i.store}}),
      .busy_o       (memory_busy),
      .misaligned_o,
      .late_result_o(loaded),
      .access_o,
      .address_o,
      .write_data_o,
      .grant_i,
      .read_data_i
  );

  if (Config.Xskiva) begin : g_skiva
    skiva_alu u_skiva_alu (
        .op_i    (op_i.skiva),
        .a_i     (a),
        .b_i     (b),
        .result_o(skiva_result)
    );
  end else begin : g_no_skiva
    logic unused_skiva;
    assign unused_skiva = ^op_i.skiva;
    assign skiva_result = '0;
  end

  word_t fused_product, fused_flag;
  logic [1:0] fused_words;

  if (Config.Fused) begin : g_fused
    logic named, flag;

    // The flag's CSR is in the lane, since each SIMD lane has its own. Any write clears it.
    assign named = op_i.csr && immediate_i[11:0] == CopiesDiffered;
    assign fused_flag = 32'(named && flag);

    fused_and u_fused_and (
        .clk_i,
        .rst_i,
        .enable_i      (op_i.fused),
        .op_i          (immediate_i[11:5]),
        .a_i           (a),
        .b_i           (b),
        .late_result_o (fused_product),
        .clear_i       (named && (!op_i.funct3[1] || immediate_i[16:12] != 0)),
        .flag_o        (flag),
        .random_i,
        .random_words_o(fused_words)
    );
  end else begin : g_no_fused
    logic unused_fused;
    assign unused_fused = op_i.fused;
    assign {fused_product, fused_flag, fused_words} = '0;
  end

  assign csr_operand_o = a & {32{op_i.csr}};
  assign sampled = random_i[2] & {32{op_i.random}};
  assign base_result = alu_result | quotient | csr_value_i | sampled | skiva_result | fused_flag
      | wide_i.result;
  assign base_late_result = (is_wide_i ? wide_i.late_result : product) | loaded | fused_product;

  // SEC: outside wide mode, which has no masks, the wide unit's carry chains see no data.
  assign operands_o = is_wide_i ? {whole_product, a, b} : '0;
  assign results_o = Config.Harts == 1 ? '0
      : {csr_operand_o, in_memory[1], in_memory[0], in_writeback[1], in_writeback[0]};

  // Masked unit
  logic [1:0] mask_words;
  assign random_words_o = mask_words | fused_words | 2'(op_i.random);

  if (Config.Xmask) begin : g_mask
    mask_alu #(
        .Field(Config.XmaskField),
        .Blinding(Config.Blinding)
    ) u_mask_alu (
        .clk_i,
        .hold_i        (hold),
        .take_x_i      (route.x),
        .take_y_i      (route.y),
        .take_matrix_i (route.matrix),
        .take_square_i (route.square_matrix),
        .x_i           (port_a),
        .y_i           (port_b),
        .op_i          (mask_op_i),
        .distance_i    (immediate_i[4:0]),
        .busy_o        (mask_busy),
        .result_o      (masked_result),
        .late_result_o (masked_late_result),
        .random_i,
        .random_words_o(mask_words)
    );
  end else begin : g_no_mask
    logic unused_mask;
    assign unused_mask = ^{mask_op_i, route, random_i[0], random_i[1]};
    assign {mask_busy, mask_words} = '0;
    assign masked_result = '{default: '0};
    assign masked_late_result = '{default: '0};
  end

  `SEC_ASSERT(unused_operand_a_is_zero,
              $past(!hold && !(issue_i && route_i.a_banks != 0)) -> a == 0)
  `SEC_ASSERT(unused_operand_b_is_zero,
              $past(!hold && !(issue_i && {route_i.b_banks, route_i.b_immediate} != 0)) -> b == 0)
  `SEC_ASSERT(idle_multiplier_sees_zero,
              !op_i.multiply -> {u_multiplier.a_i, u_multiplier.b_i} == 0)
  `SEC_ASSERT(idle_divider_sees_zero, !op_i.divide -> {u_divider.a_i, u_divider.b_i} == 0)
  `SEC_ASSERT(idle_address_adder_sees_zero,
              !(op_i.load || op_i.store || op_i.jump_register) -> u_load_store.base_i == 0)
  `SEC_ASSERT(idle_store_port_is_zero, !op_i.store -> write_data_o == 0)
  `SEC_ASSERT(idle_stack_guard_sees_zero, !op_i.to_sp -> stack_pointer_o == 0)
  `SEC_ASSERT(idle_csrs_see_zero, !op_i.csr -> csr_operand_o == 0)
  `SEC_ASSERT(idle_wide_unit_sees_zero, !is_wide_i -> operands_o == 0)
  `SEC_ASSERT(unmasking_avoids_the_masked_alu, op_i.alu != AluIdle -> mask_op_i == 0)
endmodule
