// The SoC: the cores, RAM, the T-DMA, the ARX element, the UART, the trigger pin and the exit
// register. address_decoder.sv has the memory map.
module soc
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter int ClocksPerBit = 4,
    parameter word_t BootAddress = 32'h8000_0000
) (
    input logic clk_i,
    input logic rst_i,

    input logic        seed_valid_i,
    input logic [79:0] seed_i,
    input logic        seed_failed_i,

    // The devices of rtl/system. They claim an address in its own cycle; an instruction or read
    // data follows in the next, and is zero otherwise.
    output word_t   fetch_address_o,
    input  logic    fetched_i,
    input  word_t   instruction_i,
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    claimed_i,
    input  word_t   read_data_i,

    // Debug module
    input  logic halt_i,
    output logic debug_mode_o,

    input  logic       uart_rx_i,
    output logic       uart_tx_o,
    output logic       trigger_o,
    output logic       exited_o,
    output logic [7:0] exit_code_o
);
  localparam word_t RamBase = 32'h8000_0000;
  localparam int RamBits = Config.RamBits;
  localparam int RowBits = RamBits - 2 - $clog2(Config.Harts);

  // Hart 0's ports; the bus to the devices; the way to RAM past the T-DMA; and bank 0's ports
  access_t core_access, request, access, ram_access, bank_access;
  word_t fetch_address, instruction, core_address, core_write_data, core_read_data;
  word_t address, write_data, read_data, ram_data, tdma_data, arx_data, uart_data;
  word_t ram_write_data, ram_read_data, bank_instruction, bank_write_data, bank_read_data;
  logic [RamBits-3:0] ram_address;
  logic [RowBits-1:0] bank_fetch_row, bank_row;
  logic fetch_fault_q, to_ram, to_tdma, to_arx, to_uart, to_trigger, to_exit, trigger_data;
  logic core_grant, core_fault, grant, fault, blocked, mapped, masks_off;

  hart_state_t hart_state;
  hart_events_t events;
  early_command_t command;
  late_command_t late_command;
  random_words_t random;
  wide_operands_t operands;
  lane_results_t results;
  cluster_status_t cluster_status;
  wide_result_t wide;

  core #(
      .Config(Config),
      .BootAddress(BootAddress)
  ) u_core (
      .clk_i,
      .rst_i,
      .fetch_address_o      (fetch_address),
      .instruction_i        (fetched_i ? instruction_i : instruction),
      .fetch_fault_i        (fetch_fault_q && !fetched_i),
      .access_o             (core_access),
      .address_o            (core_address),
      .write_data_o         (core_write_data),
      .grant_i              (core_grant),
      .access_fault_i       (core_fault),
      .read_data_i          (core_read_data),
      .halt_i,
      .debug_mode_o,
      .seed_valid_i,
      .seed_i,
      .seed_failed_i,
      .masks_off_o          (masks_off),
      .hart_state_o         (hart_state),
      .events_o             (events),
      .command_o            (command),
      .late_command_o       (late_command),
      .random_o             (random),
      .operands_o           (operands),
      .results_o            (results),
      .cluster_status_i     (cluster_status),
      .wide_i               (wide),
      .leader_state_i       ('0),
      .leader_events_i      ('0),
      .leader_command_i     ('0),
      .leader_late_command_i('0),
      .leader_random_i      ('0)
  );

  if (Config.Harts > 1) begin : g_cluster
    cluster #(
        .Config(Config),
        .RamBase(RamBase)
    ) u_cluster (
        .clk_i,
        .rst_i,
        .seed_valid_i,
        .seed_i,
        .seed_failed_i,
        .fetch_address_i    (fetch_address),
        .instruction_o      (instruction),
        .access_i           (core_access),
        .address_i          (core_address),
        .write_data_i       (core_write_data),
        .grant_o            (core_grant),
        .fault_o            (core_fault),
        .read_data_o        (core_read_data),
        .hart_state_i       (hart_state),
        .events_i           (events),
        .command_i          (command),
        .late_command_i     (late_command),
        .random_i           (random),
        .operands_i         (operands),
        .results_i          (results),
        .cluster_status_o   (cluster_status),
        .wide_o             (wide),
        .bank_fetch_row_o   (bank_fetch_row),
        .bank_instruction_i (bank_instruction),
        .bank_access_o      (bank_access),
        .bank_row_o         (bank_row),
        .bank_write_data_o  (bank_write_data),
        .bank_read_data_i   (bank_read_data),
        .device_access_o    (request),
        .device_address_o   (address),
        .device_write_data_o(write_data),
        .device_blocked_o   (blocked),
        .device_grant_i     (grant),
        .device_fault_i     (fault),
        .device_read_data_i (read_data),
        .tdma_access_i      (ram_access),
        .tdma_address_i     (ram_address),
        .tdma_write_data_i  (ram_write_data),
        .tdma_read_data_o   (ram_read_data)
    );
  end else begin : g_alone
    logic unused_compose;
    assign unused_compose = ^{hart_state, events, command, late_command, random, operands, results};
    assign {cluster_status, blocked} = '0;
    assign wide = '0;

    assign request = core_access;
    assign address = core_address;
    assign write_data = core_write_data;
    assign core_grant = grant;
    assign core_fault = fault;
    assign core_read_data = read_data;

    assign bank_fetch_row = fetch_address[RamBits-1:2];
    assign instruction = bank_instruction;
    assign bank_access = ram_access;
    assign bank_row = ram_address;
    assign bank_write_data = ram_write_data;
    assign ram_read_data = bank_read_data;
  end

  assign access = grant && !blocked ? request : '0;
  assign fault = grant && request != 0 && !mapped;
  assign read_data = ram_data | tdma_data | arx_data | uart_data | 32'(trigger_data) | read_data_i;

  address_decoder #(
      .Config (Config),
      .RamBase(RamBase)
  ) u_address_decoder (
      .request_i   (request),
      .address_i   (address[31:2]),
      .claimed_i,
      .to_ram_o    (to_ram),
      .to_tdma_o   (to_tdma),
      .to_arx_o    (to_arx),
      .to_uart_o   (to_uart),
      .to_trigger_o(to_trigger),
      .to_exit_o   (to_exit),
      .mapped_o    (mapped)
  );

  assign fetch_address_o = fetch_address;
  assign access_o = access;
  assign address_o = address;
  assign write_data_o = write_data;

  if (Config.Tdma) begin : g_tdma
    logic read, write;
    logic [RamBits-3:0] word_address;
    word_t stored, loaded;

    tdma #(
        .RamBase(RamBase),
        .RamBits(RamBits)
    ) u_tdma (
        .clk_i,
        .rst_i,
        .read_i          (to_tdma && access.read),
        .write_i         (to_tdma && access.write[0]),
        .register_i      (address[4:2]),
        .write_data_i    (write_data),
        .read_data_o     (tdma_data),
        .ram_read_o      (read),
        .ram_write_o     (write),
        .ram_address_o   (word_address),
        .ram_write_data_o(stored),
        .ram_read_data_i (loaded),
        .seed_valid_i,
        .seed_i,
        .seed_failed_i,
        .masks_off_i     (masks_off)
    );

    arbiter #(
        .AddressBits(RamBits - 2)
    ) u_arbiter (
        .clk_i,
        .core_access_i    (request),
        .core_to_ram_i    (to_ram),
        .core_address_i   (Config.Harts == 1 ? address[RamBits-1:2] : '0),
        .core_write_data_i(write_data),
        .core_grant_o     (grant),
        .core_read_data_o (ram_data),
        .tdma_read_i      (read),
        .tdma_write_i     (write),
        .tdma_address_i   (word_address),
        .tdma_write_data_i(stored),
        .tdma_read_data_o (loaded),
        .access_o         (ram_access),
        .address_o        (ram_address),
        .write_data_o     (ram_write_data),
        .read_data_i      (ram_read_data)
    );
  end else begin : g_no_tdma
    logic unused_tdma;
    assign unused_tdma = ^{masks_off, to_tdma};
    assign grant = 1;
    assign ram_access = to_ram ? access : '0;
    assign ram_address = address[RamBits-1:2];
    assign ram_write_data = write_data;
    assign ram_data = ram_read_data;
    assign tdma_data = '0;
  end

  if (Config.Arx) begin : g_arx
    arx u_arx (
        .clk_i,
        .rst_i,
        .read_i      (to_arx && access.read),
        .write_i     (to_arx && access.write[0]),
        .address_i   (address[10:2]),
        // SEC: words on their way to RAM stay out of the element.
        .write_data_i(to_arx ? write_data : '0),
        .read_data_o (arx_data)
    );

    `SEC_ASSERT(arx_sees_only_its_words, !to_arx -> u_arx.write_data_i == 0)
  end else begin : g_no_arx
    logic unused_arx;
    assign unused_arx = to_arx;
    assign arx_data = '0;
  end

  ram #(
      .AddressBits(RowBits)
  ) u_ram (
      .clk_i,
      .fetch_address_i(bank_fetch_row),
      .instruction_o  (bank_instruction),
      .access_i       (rst_i ? '0 : bank_access),
      .address_i      (bank_row),
      .write_data_i   (bank_write_data),
      .read_data_o    (bank_read_data)
  );

  uart #(
      .ClocksPerBit(ClocksPerBit)
  ) u_uart (
      .clk_i,
      .rst_i,
      .read_i      (to_uart && access.read),
      .write_i     (to_uart && access.write[0]),
      .status_i    (address[2]),
      .write_data_i(write_data[7:0]),
      .read_data_o (uart_data),
      .rx_i        (uart_rx_i),
      .tx_o        (uart_tx_o)
  );

  trigger u_trigger (
      .clk_i,
      .rst_i,
      .read_i      (to_trigger && access.read),
      .write_i     (to_trigger && access.write[0]),
      .write_data_i(write_data[0]),
      .read_data_o (trigger_data),
      .trigger_o
  );

  exit_register u_exit_register (
      .clk_i,
      .rst_i,
      .write_i     (to_exit && access.write[0]),
      .write_data_i(write_data[7:0]),
      .exited_o,
      .exit_code_o
  );

  always_ff @(posedge clk_i) fetch_fault_q <= fetch_address[31:RamBits] != RamBase[31:RamBits];
endmodule
