// All that turns one core and one bank of RAM into a multicore: the other harts and banks, the
// switches between them, the wide unit and the checker. The SoC keeps hart 0 and bank 0.
module cluster
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter word_t RamBase = 32'h8000_0000,
    localparam int Harts = Config.Harts,
    localparam int RamBits = Config.RamBits,
    localparam int BankBits = $clog2(Harts),
    localparam int RowBits = RamBits - 2 - BankBits
) (
    input logic clk_i,
    input logic rst_i,

    input logic        seed_valid_i,
    input logic [79:0] seed_i,
    input logic        seed_failed_i,

    // Hart 0
    input  word_t           fetch_address_i,
    output word_t           instruction_o,
    input  access_t         access_i,
    input  word_t           address_i,
    input  word_t           write_data_i,
    output logic            grant_o,
    output logic            fault_o,
    output word_t           read_data_o,
    input  hart_state_t     hart_state_i,
    input  hart_events_t    events_i,
    input  early_command_t  command_i,
    input  late_command_t   late_command_i,
    input  random_words_t   random_i,
    input  wide_operands_t  operands_i,
    input  lane_results_t   results_i,
    output cluster_status_t cluster_status_o,
    output wide_result_t    wide_o,

    // Bank 0
    output logic    [RowBits-1:0] bank_fetch_row_o,
    input  word_t                 bank_instruction_i,
    output access_t               bank_access_o,
    output logic    [RowBits-1:0] bank_row_o,
    output word_t                 bank_write_data_o,
    input  word_t                 bank_read_data_i,

    // Devices
    output access_t device_access_o,
    output word_t   device_address_o,
    output word_t   device_write_data_o,
    output logic    device_blocked_o,
    input  logic    device_grant_i,
    input  logic    device_fault_i,
    input  word_t   device_read_data_i,

    // The T-DMA's port to RAM
    input  access_t               tdma_access_i,
    input  logic    [RamBits-3:0] tdma_address_i,
    input  word_t                 tdma_write_data_i,
    output word_t                 tdma_read_data_o
);
  // The cores' own signals
  word_t fetch_address[Harts], address[Harts], write_data[Harts];
  access_t access[Harts];
  hart_state_t hart_state[Harts];
  hart_events_t events[Harts];
  early_command_t command[Harts];
  wide_operands_t operands[Harts];
  lane_results_t results[Harts];
  wide_result_t wide[Harts];

  // The switches' ports
  logic [BankBits-1:0] pc_bank[Harts], bid[Harts];
  logic [RowBits-1:0] wanted_row[Harts];
  access_t ram_access[Harts], device_access[Harts];
  word_t instruction[Harts], ram_data[Harts], device_data[Harts], read_data[Harts];
  logic [Harts-1:0] fetching, lost, ram_grant, ram_fault, device_grant, device_fault, grant, fault;
  logic [Harts-1:0] missing, idle;
  logic start, blocked, mismatch, undecided;

  assign start = hart_state_i.wanted != 0 && missing == 0;

  for (genvar hart = 0; hart < Harts; hart++) begin : g_port
    logic follows, active, active_q, to_device;

    // SEC: a lane gets no port of its own if either its mode bits or hart 0's say that it is one.
    assign follows = hart_state[hart].group.size != 0 || covers(hart_state_i.group.size, hart);
    assign active = !hart_state[hart].stopped && (hart == 0 || !follows);
    assign missing[hart] = hart != 0 && covers(hart_state_i.wanted, hart)
        && !hart_state[hart].available;
    assign idle[hart] = hart_state[hart].idle;

    always_ff @(posedge clk_i) active_q <= active;
    assign fetching[hart] = active;
    assign pc_bank[hart] = hart_state[hart].pc[2+:BankBits];
    assign bid[hart] = pc_bank[hart] + BankBits'(active_q && !lost[hart]);
    assign wanted_row[hart] = fetch_address[hart][RamBits-1-:RowBits];

    // The data switch refuses what is neither a device nor RAM, and a device to wide or SIMD lanes.
    assign to_device = address[hart][31] != RamBase[31] && !is_driven(hart_state[hart].group);
    assign ram_access[hart] = active && !to_device ? access[hart] : '0;
    assign device_access[hart] = active && to_device ? access[hart] : '0;
    assign grant[hart] = to_device ? device_grant[hart] : ram_grant[hart];
    assign fault[hart] = ram_fault[hart] || device_fault[hart];
    assign read_data[hart] = ram_data[hart] | device_data[hart];

    `SEC_ASSERT(lane_has_no_port,
                hart != 0
                && (hart_state[hart].group.size != 0 || covers(hart_state_i.group.size, hart))
                -> {fetching[hart], ram_access[hart], device_access[hart]} == 0)
  end

  assign {fetch_address[0], access[0], address[0]} = {fetch_address_i, access_i, address_i};
  assign write_data[0] = write_data_i;
  assign hart_state[0] = hart_state_i;
  assign events[0] = events_i;
  assign command[0] = command_i;
  assign operands[0] = operands_i;
  assign results[0] = results_i;
  assign instruction_o = instruction[0];
  assign {grant_o, fault_o} = {grant[0], fault[0]};
  assign read_data_o = read_data[0];
  assign cluster_status_o = {start, mismatch, lost[0], undecided, 4'(idle)};
  assign wide_o = wide[0];

  for (genvar hart = 1; hart < Harts; hart++) begin : g_hart
    logic redundant, outside_q, unused_debug_mode, unused_masks_off;
    late_command_t unused_late_command;
    random_words_t unused_random;

    // A redundant hart is given the answers to hart 0's requests, which equal its own.
    assign redundant = is_in(hart_state[hart].group, Redundant);
    always_ff @(posedge clk_i) outside_q <= fetch_address[hart][31:RamBits] != RamBase[31:RamBits];

    core #(
        .Config(Config),
        .Hart(hart)
    ) u_core (
        .clk_i,
        .rst_i,
        .fetch_address_o      (fetch_address[hart]),
        .instruction_i        (redundant ? instruction[0] : instruction[hart]),
        .fetch_fault_i        (outside_q || (redundant && hart_state_i.halting)),
        .access_o             (access[hart]),
        .address_o            (address[hart]),
        .write_data_o         (write_data[hart]),
        .grant_i              (redundant ? grant[0] : grant[hart]),
        .access_fault_i       (redundant ? fault[0] : fault[hart]),
        .read_data_i          (redundant ? read_data[0] : read_data[hart]),
        .halt_i               (1'b0),
        .debug_mode_o         (unused_debug_mode),
        .seed_valid_i,
        .seed_i,
        .seed_failed_i,
        .masks_off_o          (unused_masks_off),
        .hart_state_o         (hart_state[hart]),
        .events_o             (events[hart]),
        .command_o            (command[hart]),
        .late_command_o       (unused_late_command),
        .random_o             (unused_random),
        .operands_o           (operands[hart]),
        .results_o            (results[hart]),
        .cluster_status_i     ({start, 1'b0, redundant ? lost[0] : lost[hart], 1'b0, 4'(idle)}),
        .wide_i               (wide[hart]),
        .leader_state_i       (hart_state_i),
        .leader_events_i      (events_i),
        .leader_command_i     (command_i),
        .leader_late_command_i(late_command_i),
        .leader_random_i      (random_i)
    );
  end

  // Banks
  logic [RowBits-1:0] fetch_row[Harts], row[Harts];
  access_t bank_access[Harts];
  word_t bank_instruction[Harts], bank_write_data[Harts], bank_read_data[Harts];

  assign bank_fetch_row_o = fetch_row[0];
  assign {bank_access_o, bank_row_o} = {bank_access[0], row[0]};
  assign bank_write_data_o = bank_write_data[0];
  assign bank_instruction[0] = bank_instruction_i;
  assign bank_read_data[0] = bank_read_data_i;

  for (genvar bank = 1; bank < Harts; bank++) begin : g_bank
    ram #(
        .AddressBits(RowBits)
    ) u_ram (
        .clk_i,
        .fetch_address_i(fetch_row[bank]),
        .instruction_o  (bank_instruction[bank]),
        .access_i       (rst_i ? '0 : bank_access[bank]),
        .address_i      (row[bank]),
        .write_data_i   (bank_write_data[bank]),
        .read_data_o    (bank_read_data[bank])
    );
  end

  fetch_switch #(
      .Harts  (Harts),
      .RamBits(RamBits)
  ) u_fetch_switch (
      .clk_i,
      .rst_i,
      .fetching_i   (fetching),
      .pc_bank_i    (pc_bank),
      .bid_i        (bid),
      .row_i        (wanted_row),
      .instruction_o(instruction),
      .lost_o       (lost),
      .row_o        (fetch_row),
      .instruction_i(bank_instruction)
  );

  data_switch #(
      .Harts  (Harts),
      .RamBase(RamBase),
      .RamBits(RamBits)
  ) u_data_switch (
      .clk_i,
      .rst_i,
      .group_i     (hart_state_i.group),
      .blocked_i   (blocked),
      .access_i    (ram_access),
      .address_i   (address),
      .write_data_i(write_data),
      .grant_o     (ram_grant),
      .fault_o     (ram_fault),
      .read_data_o (ram_data),
      .tdma_access_i,
      .tdma_address_i,
      .tdma_write_data_i,
      .tdma_read_data_o,
      .access_o    (bank_access),
      .row_o       (row),
      .write_data_o(bank_write_data),
      .read_data_i (bank_read_data)
  );

  device_switch #(
      .Harts(Harts)
  ) u_device_switch (
      .clk_i,
      .rst_i,
      .blocked_i   (blocked),
      .access_i    (device_access),
      .address_i   (address),
      .write_data_i(write_data),
      .grant_o     (device_grant),
      .fault_o     (device_fault),
      .read_data_o (device_data),
      .access_o    (device_access_o),
      .address_o   (device_address_o),
      .write_data_o(device_write_data_o),
      .blocked_o   (device_blocked_o),
      .grant_i     (device_grant_i),
      .fault_i     (device_fault_i),
      .read_data_i (device_read_data_i)
  );

  wide_unit #(
      .Lanes(Harts)
  ) u_wide (
      .clk_i,
      .group_i    (hart_state_i.group),
      .op_i       (command_i.op),
      .branch_i   (hart_state_i.branch),
      .operands_i (operands),
      .wide_o     (wide),
      .undecided_o(undecided)
  );

  lockstep_checker #(
      .Harts(Harts)
  ) u_checker (
      .clk_i,
      .rst_i,
      .hart_state_i(hart_state),
      .events_i    (events),
      .command_i   (command),
      .results_i   (results),
      .access_i    (access),
      .address_i   (address),
      .write_data_i(write_data),
      .blocked_o   (blocked),
      .mismatch_o  (mismatch)
  );
endmodule
