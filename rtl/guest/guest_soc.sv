// Another core on our RAM, UART and trigger. docs/guide/cores.md describes its `wrapper`.
module guest_soc
  import core_pkg::*;
#(
    parameter int ClocksPerBit = 4
) (
    input logic clk_i,
    input logic rst_i,

    input logic        seed_valid_i,
    input logic [79:0] seed_i,

    input  logic       uart_rx_i,
    output logic       uart_tx_o,
    output logic       trigger_o,
    output logic       exited_o,
    output logic [7:0] exit_code_o,

    // For the tools
    output word_t pc_o,
    output word_t result_o,
    output logic  retire_o,
    output logic  trap_o,
    output logic  accessing_o
);
  localparam int RamBits = 17;
  localparam word_t RamBase = 32'h8000_0000;
  localparam word_t DeviceBase = 32'h1000_0000;
  localparam logic [7:0] TrapStatus = 253;

  access_t access;
  word_t fetch_address, instruction, address, write_data, read_data;
  word_t used_address, used_data, device_data, ram_data, uart_data, counter_data;
  logic to_ram, to_uart, to_trigger, to_exit, to_counters, mapped, trigger_data, core_trap, unused;

  wrapper u_core (
      .clk_i,
      .rst_i,
      .fetch_address_o(fetch_address),
      .instruction_i  (instruction),
      .read_o         (access.read),
      .write_o        (access.write),
      .address_o      (address),
      .write_data_o   (write_data),
      .read_data_i    (read_data),
      .pc_o,
      .retire_o,
      .result_o,
      .trap_o         (core_trap)
  );

  assign accessing_o = access != 0;
  assign to_ram = used_address[31:RamBits] == RamBase[31:RamBits];
  assign to_uart = used_address[31:3] == DeviceBase[31:3];
  assign to_trigger = used_address[31:2] == DeviceBase[31:2] + 2;
  assign to_exit = used_address[31:2] == DeviceBase[31:2] + 3;
  assign to_counters = &used_address[31:5];
  assign mapped = to_ram || to_uart || to_trigger || to_exit || to_counters;
  assign trap_o = !rst_i && (core_trap || (accessing_o && !mapped));
  assign read_data = ram_data | uart_data | counter_data | 32'(trigger_data);
  assign unused = ^fetch_address;

  // SEC: a core may leave any value on an idle port. That is its own affair, and stays out of ours.
  operand_gate u_address_gate (
      .enable_i(accessing_o),
      .value_i (address),
      .value_o (used_address)
  );
  operand_gate u_data_gate (
      .enable_i(access.write != 0),
      .value_i (write_data),
      .value_o (used_data)
  );
  operand_gate u_device_gate (
      .enable_i(access.write != 0 && !to_ram),
      .value_i (write_data),
      .value_o (device_data)
  );

  ram #(
      .AddressBits(RamBits - 2)
  ) u_ram (
      .clk_i,
      .fetch_address_i(fetch_address[RamBits-1:2]),
      .instruction_o  (instruction),
      .access_i       (to_ram && !rst_i ? access : '0),
      .address_i      (used_address[RamBits-1:2]),
      .write_data_i   (used_data),
      .read_data_o    (ram_data)
  );

  uart #(
      .ClocksPerBit(ClocksPerBit)
  ) u_uart (
      .clk_i,
      .rst_i,
      .read_i      (to_uart && access.read),
      .write_i     (to_uart && access.write[0]),
      .status_i    (used_address[2]),
      .write_data_i(device_data[7:0]),
      .read_data_o (uart_data),
      .rx_i        (uart_rx_i),
      .tx_o        (uart_tx_o)
  );

  trigger u_trigger (
      .clk_i,
      .rst_i,
      .read_i      (to_trigger && access.read),
      .write_i     (to_trigger && access.write[0]),
      .write_data_i(device_data[0]),
      .read_data_o (trigger_data),
      .trigger_o
  );

  exit_register u_exit_register (
      .clk_i,
      .rst_i,
      .write_i     ((to_exit && access.write[0]) || trap_o),
      .write_data_i(trap_o ? TrapStatus : device_data[7:0]),
      .exited_o,
      .exit_code_o
  );

  guest_counters u_counters (
      .clk_i,
      .rst_i,
      .seed_valid_i,
      .seed_i,
      .retire_i    (retire_o),
      .read_i      (to_counters && access.read),
      .write_i     (to_counters && access.write[0]),
      .register_i  (used_address[4:2]),
      .write_data_i(device_data),
      .read_data_o (counter_data),
      .stores_i    (to_ram && access.write != 0),
      .address_i   (used_address)
  );
endmodule
