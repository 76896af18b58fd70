// The datapath: registers, execution units and the data port. Control tells it what to do.
//
// SEC: every unit's input and every result is zero unless the instruction in its stage uses it. A
// value can thus meet another on a wire only if their instructions are adjacent, and only outside
// the slots of selects.sv, which each have their own ALU.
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
    input read_t [1:0] read_i,
    input route_t route_i,
    input word_t  operand_immediate_i,
    input logic   issue_i,

    // Control, execute stage
    input  lane_op_t       op_i,
    input  mask_op_t       mask_op_i,
    input  word_t          immediate_i,
    input  execute_t [1:0] execute_i,
    output busy_t          busy_o,
    input  busy_t          hold_i,
    output logic           sum_due_o,
    output logic           equal_o,
    output logic           less_o,
    output logic           misaligned_o,
    output word_t          stack_pointer_o,
    output word_t          csr_operand_o,
    input  word_t          csr_value_i,

    // Control, memory and writeback stages
    input memory_t    memory_i,
    input writeback_t writeback_i,

    // Data port
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    grant_i,
    input  word_t   read_data_i,

    // Random generator
    input  word_t       random_i      [RandomWords],
    output word_count_t random_words_o,

    // Composition
    input  logic           is_wide_i,
    input  wide_result_t   wide_i,
    output wide_operands_t operands_o,
    output lane_results_t  results_o
);
  localparam int Slots = slots(Config);

  logic divide_busy, memory_busy, mask_busy;
  busy_t hold;

  assign busy_o = '{base: divide_busy || memory_busy || wide_i.busy, masked: mask_busy};
  assign hold = rst_i ? '0 : hold_i;

  // Registers. Index 0 is the even bank, and index 1 the odd one.
  word_t port_a[2], port_b[2], masked_result[2], masked_late_result[2], base_late_result;
  slots_t base_result, in_memory[2], in_writeback[2];

  for (genvar side = 0; side < 2; side++) begin : g_bank
    source_t source[2];
    word_t operand[2], base_late, late_result;
    slots_t result;

    for (genvar slot = 0; slot < 2; slot++) begin : g_slot
      word_select u_result (
          .select_i({execute_i[slot].masked_banks[side], execute_i[slot].base_banks[side]}),
          .words_i ({masked_result[side], base_result[slot]}),
          .word_o  (result[slot])
      );
    end

    operand_gate u_late_gate (
        .enable_i(memory_i.base_banks[side]),
        .value_i (base_late_result),
        .value_o (base_late)
    );

    assign source = '{read_i[0].bank[side], read_i[1].bank[side]};
    assign late_result = masked_late_result[side] | base_late;

    bank #(
        .Odd  (side == 1),
        .Slots(Slots)
    ) u_bank (
        .clk_i,
        .source_i        (source),
        .operand_o       (operand),
        .execute_result_i(result),
        .late_result_i   (late_result),
        .take_late_i     (memory_i.late[side]),
        .write_i         (writeback_i[side]),
        .memory_o        (in_memory[side]),
        .writeback_o     (in_writeback[side])
    );

    assign port_a[side] = operand[0];
    assign port_b[side] = operand[1];
  end

  // Base operands, and an ALU and an Xskiva unit for each slot
  slots_t a, b, alu_result, skiva_result;
  word_t shared_result;
  logic [1:0] equal, less;

  base_operand #(
      .Slots(Slots)
  ) u_a (
      .clk_i,
      .hold_i    (hold.base),
      .banks_i   (route_i.a_banks),
      .take_i    (read_i[0].take),
      .even_i    (port_a[0]),
      .odd_i     (port_a[1]),
      .execute_i (base_result),
      .late_i    (base_late_result),
      .constant_i('0),
      .value_o   (a)
  );

  base_operand #(
      .Slots(Slots)
  ) u_b (
      .clk_i,
      .hold_i    (hold.base),
      .banks_i   (route_i.b_banks),
      .take_i    (read_i[1].take),
      .even_i    (port_b[0]),
      .odd_i     (port_b[1]),
      .execute_i (base_result),
      .late_i    (base_late_result),
      .constant_i(operand_immediate_i),
      .value_o   (b)
  );

  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    word_t shared;

    if (slot < Slots) begin : g_alu
      alu u_alu (
          .op_i    (execute_i[slot].alu),
          .a_i     (a[slot]),
          .b_i     (b[slot]),
          .result_o(alu_result[slot]),
          .equal_o (equal[slot]),
          .less_o  (less[slot])
      );
    end else begin : g_no_alu
      logic unused_alu;
      assign unused_alu = ^execute_i[slot].alu;
      assign {alu_result[slot], equal[slot], less[slot]} = '0;
    end

    if (Config.Xskiva && slot < Slots) begin : g_skiva
      skiva_alu u_skiva_alu (
          .op_i    (execute_i[slot].skiva),
          .a_i     (a[slot]),
          .b_i     (b[slot]),
          .result_o(skiva_result[slot])
      );
    end else begin : g_no_skiva
      logic unused_skiva;
      assign unused_skiva = ^execute_i[slot].skiva;
      assign skiva_result[slot] = '0;
    end

    operand_gate u_shared_gate (
        .enable_i(execute_i[slot].shared),
        .value_i (shared_result),
        .value_o (shared)
    );

    assign base_result[slot] = alu_result[slot] | skiva_result[slot] | shared;
  end

  assign equal_o = equal != 0 || wide_i.equal;
  assign less_o  = less != 0 || wide_i.less;

  // The units that both slots use. Each sees only its own instructions' operands.
  word_t factor_a, factor_b, dividend, divisor, base, stored, moved_sp;
  word_t product, quotient, loaded, sampled;
  logic [63:0] whole_product;
  logic [1:0][63:0] both;

  assign both = {a[1], b[1], a[0], b[0]};

  word_select #(2, 64) u_factors (
      .select_i({execute_i[1].multiply, execute_i[0].multiply}),
      .words_i (both),
      .word_o  ({factor_a, factor_b})
  );
  word_select #(2, 64) u_division (
      .select_i({execute_i[1].divide, execute_i[0].divide}),
      .words_i (both),
      .word_o  ({dividend, divisor})
  );
  word_select u_base (
      .select_i({execute_i[1].address, execute_i[0].address}),
      .words_i (a),
      .word_o  (base)
  );
  word_select u_stored (
      .select_i({execute_i[1].store, execute_i[0].store}),
      .words_i (b),
      .word_o  (stored)
  );
  word_select u_csr_operand (
      .select_i({execute_i[1].csr, execute_i[0].csr}),
      .words_i (a),
      .word_o  (csr_operand_o)
  );
  word_select u_moved_sp (
      .select_i({execute_i[1].to_sp, execute_i[0].to_sp}),
      .words_i (alu_result),
      .word_o  (moved_sp)
  );

  assign stack_pointer_o = moved_sp | (wide_i.result & {32{op_i.to_sp}});

  multiplier u_multiplier (
      .clk_i,
      .kind_i       (op_i.funct3[1:0]),
      .a_i          (factor_a),
      .b_i          (is_wide_i ? wide_i.factor & {32{op_i.multiply}} : factor_b),
      .late_result_o(product),
      .product_o    (whole_product)
  );

  divider u_divider (
      .clk_i,
      .enable_i(op_i.divide),
      .kind_i  (op_i.funct3[1:0]),
      .a_i     (dividend),
      .b_i     (divisor),
      .busy_o  (divide_busy),
      .result_o(quotient)
  );

  load_store u_load_store (
      .clk_i,
      .load_i       (op_i.load),
      .store_i      (op_i.store),
      .funct3_i     (op_i.funct3),
      .base_i       (base),
      .offset_i     (immediate_i),
      .data_i       (stored),
      .busy_o       (memory_busy),
      .misaligned_o,
      .late_result_o(loaded),
      .access_o,
      .address_o,
      .write_data_o,
      .grant_i,
      .read_data_i
  );

  word_t fused_product, fused_flag;
  word_count_t fused_words;

  if (Config.Fused) begin : g_fused
    logic named, flag;
    word_t slice_a, slice_b;

    word_select #(2, 64) u_slices (
        .select_i({execute_i[1].fused, execute_i[0].fused}),
        .words_i (both),
        .word_o  ({slice_a, slice_b})
    );

    // The flag's CSR is in the lane, since each SIMD lane has its own. Any write clears it.
    assign named = op_i.csr && immediate_i[11:0] == CopiesDiffered;
    assign fused_flag = 32'(named && flag);

    fused_and u_fused_and (
        .clk_i,
        .rst_i,
        .enable_i      (op_i.fused),
        .op_i          (immediate_i[11:5]),
        .a_i           (slice_a),
        .b_i           (slice_b),
        .late_result_o (fused_product),
        .clear_i       (named && (!op_i.funct3[1] || immediate_i[16:12] != 0)),
        .flag_o        (flag),
        .random_i,
        .random_words_o(fused_words)
    );
  end else begin : g_no_fused
    logic unused_fused;
    assign unused_fused = ^{op_i.fused, execute_i[0].fused, execute_i[1].fused};
    assign {fused_product, fused_flag, fused_words} = '0;
  end

  assign sampled = random_i[LastWord] & {32{op_i.random}};
  assign shared_result = quotient | csr_value_i | sampled | fused_flag | wide_i.result;
  assign base_late_result = (is_wide_i ? wide_i.late_result : product) | loaded | fused_product;

  // SEC: outside wide mode, which has no masks, the wide unit's carry chains see no data.
  logic [63:0] wide_operands;

  if (Config.Harts > 1) begin : g_wide
    word_select #(2, 64) u_wide_operands (
        .select_i({2{is_wide_i}}),
        .words_i (both),
        .word_o  (wide_operands)
    );
  end else begin : g_no_wide
    assign wide_operands = '0;
  end

  assign operands_o = {whole_product & {64{is_wide_i}}, wide_operands};
  assign results_o = Config.Harts == 1 ? '0
      : {csr_operand_o, in_memory[1], in_memory[0], in_writeback[1], in_writeback[0]};

  // Masked unit
  word_count_t mask_words;
  logic unused_fields;
  route_t route;

  assign route = issue_i ? route_i : '0;
  assign unused_fields = ^{op_i, route};
  assign random_words_o = (mask_words | fused_words) + 3'(op_i.random);

  if (Config.Xmask) begin : g_mask
    mask_alu #(
        .Field(Config.XmaskField),
        .Second(Config.Xmask2),
        .Blinding(Config.Blinding)
    ) u_mask_alu (
        .clk_i,
        .rst_i,
        .hold_i        (hold.masked),
        .take_x_i      (route.x),
        .take_y_i      (route.y),
        .take_matrix_i (route.matrix),
        .take_square_i (route.square_matrix),
        .x_i           (port_a),
        .y_i           (port_b),
        .op_i          (mask_op_i),
        .distance_i    (immediate_i[4:0]),
        .busy_o        (mask_busy),
        .due_o         (sum_due_o),
        .result_o      (masked_result),
        .late_result_o (masked_late_result),
        .random_i,
        .random_words_o(mask_words)
    );
  end else begin : g_no_mask
    logic unused_mask;
    assign unused_mask = ^{mask_op_i, hold.masked, route, random_i[0], random_i[1], random_i[2]};
    assign {mask_busy, sum_due_o, mask_words} = '0;
    assign masked_result = '{default: '0};
    assign masked_late_result = '{default: '0};
  end

  `SEC_ASSERT(one_slot_is_idle, both[0] == 0 || both[1] == 0 || $past(rst_i))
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
