// Moves instructions through the five stages: stalls, redirects and traps. It holds no operand.
//
// Everything that can go wrong with an instruction is known by the end of its execute stage, so an
// instruction retires there, and the memory and writeback stages never stall.
module control
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
  import mask_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter int Hart = 0,
    parameter word_t BootAddress = '0
) (
    input logic clk_i,
    input logic rst_i,

    // Instruction port
    output word_t fetch_address_o,
    input  word_t instruction_i,
    input  logic  fetch_fault_i,

    // Debug module
    input  logic halt_i,
    output logic debug_mode_o,

    // Lane, decode stage
    output read_t [1:0] read_o,
    output route_t route_o,
    output word_t  operand_immediate_o,
    output logic   issue_o,

    // Lane, execute stage
    output lane_op_t       op_o,
    output mask_op_t       mask_op_o,
    output word_t          immediate_o,
    output execute_t [1:0] execute_o,
    input  logic           busy_i,
    input  logic           sum_due_i,
    input  logic           equal_i,
    input  logic           less_i,
    input  word_t          address_i,
    input  logic           misaligned_i,
    input  logic           access_fault_i,
    input  word_t          stack_pointer_i,
    input  word_t          csr_operand_i,
    output word_t          csr_value_o,

    // Lane, memory and writeback stages
    output memory_t    memory_o,
    output writeback_t writeback_o,

    // Random generator
    input  logic        random_ready_i,
    input  logic        seed_failed_i,
    input  word_count_t random_words_i,
    output logic        masks_off_o,

    // Composition
    input  cluster_status_t cluster_status_i,
    input  hart_state_t     leader_state_i,
    input  hart_events_t    leader_events_i,
    output hart_state_t     hart_state_o,
    output hart_events_t    events_o
);
  logic advance, redirect, flush, trap, trap_q, retire;
  logic stopped, abort;
  word_t target, resume;
  group_t group;

  // Fetch
  logic fetch_valid, predicted, intercept;
  word_t fetch_pc, fetch_immediate;
  decoded_t fetched;

  fetch #(
      .BootAddress(BootAddress)
  ) u_fetch (
      .clk_i,
      .rst_i,
      .address_o  (fetch_address_o),
      .instruction_i,
      .lost_i     (cluster_status_i.fetch_lost),
      .stop_i     (stopped),
      .advance_i  (advance),
      .redirect_i (redirect),
      .target_i   (target),
      .valid_o    (fetch_valid),
      .pc_o       (fetch_pc),
      .predicted_o(predicted)
  );

  decoder #(
      .Config(Config)
  ) u_decoder (
      .instruction_i,
      .fault_i     (fetch_fault_i || intercept),
      .predicted_i (predicted),
      .debug_mode_i(debug_mode_o),
      .group_i     (group),
      .decoded_o   (fetched),
      .immediate_o (fetch_immediate)
  );

  // Decode
  decoded_t decode_q;
  word_t decode_pc_q, decode_immediate_q, relative;
  flow_t flow_q;
  logic needs_result, needs_seed, needs_flag, needs_adder, needs_check, writes, gives_up, emptied;
  reg_ref_t summing, sum_rd;
  logic collect;

  assign gives_up = needs_seed && seed_failed_i;
  assign emptied = rst_i || flush || (advance && !fetch_valid);

  always_ff @(posedge clk_i) begin
    if (emptied) decode_q <= '0;
    else if (advance) decode_q <= fetched;
    else if (gives_up) decode_q <= trapping(HardwareError);
    if (advance) begin
      decode_pc_q <= fetch_pc;
      decode_immediate_q <= fetch_immediate;
    end
  end

  if (Config.Xmask2) begin : g_detached
    detached_sum u_sum (
        .clk_i,
        .rst_i,
        .decoded_i(decode_q),
        .advance_i(advance),
        .issue_i  (issue_o),
        .busy_i,
        .due_i    (sum_due_i),
        .waits_o  (needs_adder),
        .collect_o(collect),
        .rd_o     (sum_rd),
        .next_rd_o(summing)
    );
  end else begin : g_no_detached
    logic unused_due;
    assign unused_due = sum_due_i;
    assign {needs_adder, collect, sum_rd, summing} = '0;
  end

  selects #(
      .Slots(slots(Config))
  ) u_selects (
      .clk_i,
      .rst_i,
      .next_i   (advance ? fetched : decode_q),
      .emptied_i(emptied || gives_up),
      .decoded_i(decode_q),
      .is_wide_i(is_in(group, Wide)),
      .advance_i(advance),
      .issue_i  (issue_o),
      .hold_i   (busy_i && !abort && !rst_i),
      .retire_i (retire || mask_op_o.collect),
      .collect_i(collect),
      .sum_rd_i (sum_rd),
      .summing_i(summing),
      .read_o,
      .waits_o  (needs_result),
      .writes_o (writes),
      .execute_o,
      .memory_o,
      .writeback_o
  );

  // SEC: nothing is masked with the output of an unseeded generator. If no seed will come, the
  // waiting instruction traps.
  assign needs_seed = (decode_q.route.x || decode_q.op.random || decode_q.op.fused)
      && !random_ready_i;
  // suband compares its copies in the memory stage, and a CSR instruction must see the outcome.
  assign needs_flag = Config.Fused && decode_q.op.csr && op_o.fused;
  // SEC: redundant harts take a cycle to compare a result, and no store may overtake that.
  assign needs_check = is_in(group, Redundant) && decode_q.op.store && writes;
  assign advance = !busy_i && !needs_result && !needs_seed && !needs_flag && !needs_adder
      && !needs_check;

  // SEC: a redirect or a trap stops the next instruction in this same cycle, so a squashed
  // instruction never reaches an execution unit.
  assign issue_o = advance && !flush && !rst_i;
  assign route_o = decode_q.route;

  // jalr needs two constants: its link goes to the operand, its offset to the execute stage.
  assign relative = decode_pc_q + (decode_q.op.jump_register ? 32'd4 : decode_immediate_q);
  assign operand_immediate_o =
      decode_q.pc_relative || decode_q.op.jump_register ? relative : decode_immediate_q;

  // Execute
  lane_op_t op_q;
  mask_op_t mask_op_q;
  word_t execute_pc_q, immediate_q;

  always_ff @(posedge clk_i) begin
    if (rst_i || abort || !busy_i) begin
      op_q <= issue_o ? decode_q.op : '0;
      mask_op_q <= issue_o ? decode_q.mask : '0;
      mask_op_q.collect <= collect;
      flow_q <= issue_o ? decode_q.flow : '0;
      execute_pc_q <= decode_pc_q;
      immediate_q <= decode_q.pc_relative ? relative : decode_immediate_q;
    end
    trap_q <= trap && !rst_i;
  end

  logic taken, leaves, csr_illegal, memory_trap, target_misaligned;
  word_t destination, trap_vector, trap_pc, trap_value;
  cause_e cause;
  logic divert, debug_exists, compose_exists, compose_illegal, compose_flush, own_trap;
  logic overflow, stack_exists, frozen;
  word_t stack_value, stack_limit;
  word_t debug_vector, debug_pc, debug_value, compose_value, csr_written;

  assign taken = (op_q.funct3[2] ? less_i : equal_i) != op_q.funct3[0];
  assign leaves = (flow_q.branch && !cluster_status_i.undecided && taken != flow_q.predicted)
      || flow_q.restart || op_q.jump_register;
  assign destination = op_q.jump_register ? address_i & ~32'd1 : immediate_q;
  assign target_misaligned = leaves && destination[1];
  assign memory_trap = misaligned_i || access_fault_i;

  // The handler is fetched a cycle after the trap, which keeps the address decoder off the path
  // to the instruction port.
  assign own_trap = flow_q.trap || csr_illegal || compose_illegal || memory_trap || overflow;
  assign trap = ((own_trap || target_misaligned) && !stopped) || cluster_status_i.mismatch;
  assign abort = stopped || cluster_status_i.mismatch;
  assign redirect = leaves || flow_q.trap_return || trap_q || stopped;
  assign target = stopped ? resume : trap_q ? (debug_mode_o ? debug_vector : trap_vector)
      : flow_q.trap_return ? (debug_mode_o ? debug_pc : trap_pc) : destination;
  assign flush = redirect || own_trap || compose_flush || abort;
  assign retire = flow_q.valid && !busy_i && !trap && !stopped;

  always_comb begin
    trap_value = op_q.load || op_q.store ? address_i : op_q.csr ? '0 : destination;
    if (cluster_status_i.mismatch) {cause, trap_value} = {Mismatch, 32'b0};
    else if (flow_q.trap) cause = flow_q.cause;
    else if (op_q.to_sp) {cause, trap_value} = {StackOverflow, stack_pointer_i};
    else if (op_q.csr) cause = Illegal;
    else if (op_q.load) cause = misaligned_i ? LoadMisaligned : LoadFault;
    else if (op_q.store) cause = misaligned_i ? StoreMisaligned : StoreFault;
    else cause = FetchMisaligned;
  end

  assign frozen = Hart != 0 && (stopped || group.size != 0);

  csr #(
      .Config(Config),
      .Hart(Hart)
  ) u_csr (
      .clk_i,
      .rst_i,
      .access_i      (op_q.csr),
      .write_i       (flow_q.csr_write && !cluster_status_i.mismatch),
      .kind_i        (op_q.funct3[1:0]),
      .number_i      (immediate_q[11:0]),
      .operand_i     (op_q.funct3[2] ? 32'(immediate_q[16:12]) : csr_operand_i),
      .value_o       (csr_value_o),
      .illegal_o     (csr_illegal),
      .frozen_i      (frozen),
      .retire_i      (retire),
      .trap_i        (trap && !divert),
      .cause_i       (cause),
      .pc_i          (execute_pc_q[31:2]),
      .trap_value_i  (trap_value),
      .trap_return_i (flow_q.trap_return && !debug_mode_o),
      .trap_vector_o (trap_vector),
      .trap_pc_o     (trap_pc),
      .debug_mode_i  (debug_mode_o),
      .other_exists_i(debug_exists || compose_exists || stack_exists),
      .other_value_i (debug_value | compose_value | stack_value),
      .written_o     (csr_written),
      .random_words_i(4'(random_words_i) << (is_in(group, Simd) ? group.size : 2'd0)),
      .masks_off_o
  );

  stack_guard u_stack_guard (
      .clk_i,
      .rst_i,
      .moves_i       (op_q.to_sp),
      .pointer_i     (stack_pointer_i),
      .retire_i      (retire),
      .overflow_o    (overflow),
      .number_i      (immediate_q[11:0]),
      .write_i       (flow_q.csr_write && !cluster_status_i.mismatch && !frozen),
      .written_i     (csr_written),
      .exists_o      (stack_exists),
      .value_o       (stack_value),
      .follows_i     (Hart != 0 && group.size != 0),
      .leader_limit_i(leader_state_i.stack_limit),
      .limit_o       (stack_limit)
  );

  if (Config.Debug && Hart == 0) begin : g_debug
    debug_mode u_debug_mode (
        .clk_i,
        .rst_i,
        .halt_i,
        .active_o    (debug_mode_o),
        .advance_i   (advance),
        .fetched_i   (fetch_valid),
        .defer_i     (is_driven(group)),
        .intercept_o (intercept),
        .early_trap_i(flow_q.trap),
        .ebreak_i    (flow_q.cause == Breakpoint),
        .return_i    (flow_q.trap_return),
        .pc_i        (execute_pc_q[31:2]),
        .divert_o    (divert),
        .vector_o    (debug_vector),
        .pc_o        (debug_pc),
        .number_i    (immediate_q[11:0]),
        .write_i     (flow_q.csr_write),
        .written_i   (csr_written),
        .exists_o    (debug_exists),
        .value_o     (debug_value)
    );
  end else begin : g_no_debug
    logic unused_debug;
    assign unused_debug = halt_i;
    assign {debug_mode_o, intercept, divert, debug_vector, debug_pc} = '0;
    assign {debug_exists, debug_value} = '0;
  end

  if (Config.Harts > 1) begin : g_compose
    logic [1:0] wanted;
    logic available, idle, dissolve, wake;

    membership #(
        .Harts(Config.Harts),
        .Hart (Hart)
    ) u_membership (
        .clk_i,
        .rst_i,
        .number_i   (immediate_q[11:0]),
        .write_i    (flow_q.csr_write && !stopped),
        .written_i  (csr_written),
        .pc_i       (execute_pc_q),
        .trap_i     (trap),
        .exists_o   (compose_exists),
        .value_o    (compose_value),
        .illegal_o  (compose_illegal),
        .flush_o    (compose_flush),
        .cluster_status_i,
        .leader_state_i,
        .leader_events_i,
        .group_o    (group),
        .wanted_o   (wanted),
        .stopped_o  (stopped),
        .available_o(available),
        .idle_o     (idle),
        .resume_o   (resume),
        .dissolve_o (dissolve),
        .wake_o     (wake)
    );

    assign hart_state_o = '{
            group: group,
            wanted: wanted,
            stopped: stopped,
            available: available,
            idle: idle,
            halting: intercept,
            executing: flow_q.valid,
            branch: flow_q.branch,
            resume: Hart == 0 ? resume : '0,
            stack_limit: Hart == 0 ? stack_limit : '0,
            execute_pc: execute_pc_q,
            pc: fetch_pc
        };
    assign events_o = {retire, redirect, dissolve, wake, csr_written & {32{compose_flush}}};
  end else begin : g_alone
    logic unused_compose;
    assign unused_compose = ^{cluster_status_i, leader_state_i, leader_events_i, stack_limit};
    assign {compose_exists, compose_illegal, compose_flush, stopped, group} = '0;
    assign compose_value = '0;
    assign resume = '0;
    assign hart_state_o = '0;
    assign events_o = '0;
  end

  logic unused_pc;
  assign unused_pc = ^{execute_pc_q[1:0], flow_q.late};

  assign op_o = op_q;
  assign mask_op_o = mask_op_q;
  assign immediate_o = immediate_q;

  `SEC_ASSERT(squashed_instruction_does_not_issue, redirect || trap -> !issue_o)
  `SEC_ASSERT(squashed_instruction_reaches_no_unit,
              $past(!issue_o && !busy_i && !collect) -> {op_q, mask_op_q, execute_o} == 0)
  `SEC_ASSERT(masking_waits_for_the_seed,
              issue_o && !random_ready_i
              -> decode_q.mask == 0 && !decode_q.op.random && !decode_q.op.fused)
endmodule
