// One hart: control, the lane that it drives, and the generator of its masks.
module core
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
  import mask_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter int Hart = 0,
    parameter word_t BootAddress = 32'h8000_0000
) (
    input logic clk_i,
    input logic rst_i,  // synchronous; hold it for four cycles to empty the pipeline

    // Instruction port: the word, or a fault, arrives a cycle after its address.
    output word_t fetch_address_o,
    input  word_t instruction_i,
    input  logic  fetch_fault_i,

    // Data port
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    grant_i,
    input  logic    access_fault_i,
    input  word_t   read_data_i,

    // Debug module
    input  logic halt_i,
    output logic debug_mode_o,

    // Entropy
    input  logic        seed_valid_i,
    input  logic [79:0] seed_i,
    input  logic        seed_failed_i,
    output logic        masks_off_o,

    // The cluster, and hart 0 if this is another. A single core ties all of them to zero.
    output hart_state_t     hart_state_o,
    output hart_events_t    events_o,
    output early_command_t  command_o,
    output late_command_t   late_command_o,
    output random_words_t   random_o,
    output wide_operands_t  operands_o,
    output lane_results_t   results_o,
    input  cluster_status_t cluster_status_i,
    input  wide_result_t    wide_i,
    input  hart_state_t     leader_state_i,
    input  hart_events_t    leader_events_i,
    input  early_command_t  leader_command_i,
    input  late_command_t   leader_late_command_i,
    input  random_words_t   leader_random_i
);
  // What control orders, and what the lane is told, which differs only in a composition
  read_t [1:0] read, lane_read;
  route_t route, lane_route;
  lane_op_t op, lane_op;
  mask_op_t mask_op, lane_mask_op;
  execute_t [1:0] execute, lane_execute;
  memory_t memory, lane_memory;
  writeback_t writeback, lane_writeback;
  word_t operand_immediate, immediate, csr_value, random[RandomWords];
  word_t lane_operand_immediate, lane_immediate, lane_csr_value, lane_random[RandomWords];
  busy_t busy, lane_hold;
  logic issue, lane_issue, lane_masks_off;

  word_t csr_operand, stack_pointer;
  word_count_t random_words;
  logic sum_due, equal, less, misaligned, random_ready;
  cluster_status_t cluster_status;
  wide_result_t wide;

  if (Config.Fused && !(Config.Xmask && Config.Xskiva)) begin : g_refused
    $error("Fused=1 needs Xskiva, and Xmask for its generator");
  end

  assign cluster_status = Config.Harts > 1 ? cluster_status_i : '0;
  assign wide   = Config.Harts > 1 ? wide_i : '0;

  control #(
      .Config(Config),
      .Hart(Hart),
      .BootAddress(BootAddress)
  ) u_control (
      .clk_i,
      .rst_i,
      .fetch_address_o,
      .instruction_i,
      .fetch_fault_i,
      .halt_i,
      .debug_mode_o,
      .read_o             (read),
      .route_o            (route),
      .operand_immediate_o(operand_immediate),
      .issue_o            (issue),
      .op_o               (op),
      .mask_op_o          (mask_op),
      .immediate_o        (immediate),
      .execute_o          (execute),
      .busy_i             (busy != 0),
      .sum_due_i          (sum_due),
      .equal_i            (equal),
      .less_i             (less),
      .address_i          (address_o),
      .misaligned_i       (misaligned),
      .access_fault_i,
      .stack_pointer_i    (stack_pointer),
      .csr_operand_i      (csr_operand),
      .csr_value_o        (csr_value),
      .memory_o           (memory),
      .writeback_o        (writeback),
      .random_ready_i     (random_ready),
      .seed_failed_i,
      .random_words_i     (random_words),
      .masks_off_o,
      .cluster_status_i   (cluster_status),
      .leader_state_i,
      .leader_events_i,
      .hart_state_o,
      .events_o
  );

  if (Config.Harts > 1) begin : g_compose
    early_command_t command;
    late_command_t late_command;
    random_words_t words;

    assign command_o = {
      read, route, op, mask_op, execute, memory, writeback, operand_immediate, immediate
    };
    assign late_command_o = {issue, busy, masks_off_o, csr_value};
    for (genvar i = 0; i < RandomWords; i++) begin : g_word
      assign random_o[i] = random[i];
      assign lane_random[i] = words[i];
    end

    lane_steering #(
        .Hart(Hart)
    ) u_steering (
        .clk_i,
        .group_i           (hart_state_o.group),
        .own_command_i     (command_o),
        .own_late_command_i(late_command_o),
        .own_random_i      (random_o),
        .leader_command_i,
        .leader_late_command_i,
        .leader_random_i,
        .command_o         (command),
        .late_command_o    (late_command),
        .random_o          (words)
    );

    assign lane_read = command.read;
    assign lane_route = command.route;
    assign lane_op = command.op;
    assign lane_mask_op = command.mask_op;
    assign lane_execute = command.execute;
    assign lane_memory = command.memory;
    assign lane_writeback = command.writeback;
    assign lane_operand_immediate = command.operand_immediate;
    assign lane_immediate = command.immediate;
    assign {lane_issue, lane_hold, lane_masks_off, lane_csr_value} = late_command;
  end else begin : g_alone
    logic unused_leader;
    assign unused_leader = ^{leader_command_i, leader_late_command_i, leader_random_i};
    assign command_o = '0;
    assign late_command_o = '0;
    assign random_o = '0;

    assign lane_read = read;
    assign lane_route = route;
    assign lane_op = op;
    assign lane_mask_op = mask_op;
    assign lane_execute = execute;
    assign lane_memory = memory;
    assign lane_writeback = writeback;
    assign lane_operand_immediate = operand_immediate;
    assign lane_immediate = immediate;
    assign lane_issue = issue;
    assign lane_csr_value = csr_value;
    assign lane_random = random;
    assign lane_hold = busy;
    assign lane_masks_off = masks_off_o;
  end

  lane #(
      .Config(Config)
  ) u_lane (
      .clk_i,
      .rst_i,
      .read_i             (lane_read),
      .route_i            (lane_route),
      .operand_immediate_i(lane_operand_immediate),
      .issue_i            (lane_issue),
      .op_i               (lane_op),
      .mask_op_i          (lane_mask_op),
      .immediate_i        (lane_immediate),
      .execute_i          (lane_execute),
      .busy_o             (busy),
      .hold_i             (lane_hold),
      .sum_due_o          (sum_due),
      .equal_o            (equal),
      .less_o             (less),
      .misaligned_o       (misaligned),
      .stack_pointer_o    (stack_pointer),
      .csr_operand_o      (csr_operand),
      .csr_value_i        (lane_csr_value),
      .memory_i           (lane_memory),
      .writeback_i        (lane_writeback),
      .access_o,
      .address_o,
      .write_data_o,
      .grant_i,
      .read_data_i,
      .random_i           (lane_random),
      .random_words_o     (random_words),
      .is_wide_i          (is_in(hart_state_o.group, Wide)),
      .wide_i             (wide),
      .operands_o,
      .results_o
  );

  if (Config.Xmask) begin : g_rbg
    localparam int Words = Config.Xmask2 ? RandomWords : RandomWords - 1;
    word_t drawn[Words];

    assign random = '{drawn[0], drawn[1], drawn[2], drawn[Words-1]};

    // SEC: each generator has its own IV, and 1 is the T-DMA's.
    rbg #(
        .Words(Words),
        .Iv   (80'(2 * Hart))
    ) u_rbg (
        .clk_i,
        .rst_i,
        .seed_valid_i,
        .seed_i,
        .mix_valid_i(1'b0),
        .mix_i      ('0),
        .step_i     (1'b1),
        .masks_off_i(lane_masks_off),
        .ready_o    (random_ready),
        .random_o   (drawn)
    );
  end else begin : g_no_rbg
    logic unused_seed;
    assign unused_seed = ^{seed_valid_i, seed_i, lane_masks_off};
    assign random_ready = 1;
    assign random = '{default: '0};
  end
endmodule
