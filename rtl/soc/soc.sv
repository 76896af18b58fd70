// The system: one core, RAM, the UART, the trigger pin and the exit register.
// docs/architecture.md has the memory map. The parameters of a named configuration are in
// rtl/configs.mk.
module soc
  import core_pkg::*;
#(
    parameter int ClocksPerBit = 4,
    parameter int RamBits = 17,  // of a byte address
    parameter bit Xmask = 1,
    parameter bit XmaskField = 1,
    parameter bit Xskiva = 1,
    parameter bit Eval = 0,
    parameter bit Blinding = 1
) (
    input logic clk_i,
    input logic rst_i,

    input logic        seed_valid_i,
    input logic [79:0] seed_i,

    input  logic       uart_rx_i,
    output logic       uart_tx_o,
    output logic       trigger_o,
    output logic       exited_o,
    output logic [7:0] exit_code_o
);
  localparam word_t RamBase = 32'h8000_0000;
  localparam word_t UartBase = 32'h1000_0000;
  localparam word_t TriggerAddress = 32'h1000_0008;
  localparam word_t ExitAddress = 32'h1000_000c;

  access_t access;
  word_t fetch_address, instruction, address, write_data, ram_data, uart_data;
  logic fetch_fault_q, to_ram, to_uart, to_trigger, to_exit, trigger_read_q;

  core #(
      .BootAddress(RamBase),
      .Xmask(Xmask),
      .XmaskField(XmaskField),
      .Xskiva(Xskiva),
      .Eval(Eval),
      .Blinding(Blinding)
  ) u_core (
      .clk_i,
      .rst_i,
      .fetch_address_o(fetch_address),
      .instruction_i  (instruction),
      .fetch_fault_i  (fetch_fault_q),
      .access_o       (access),
      .address_o      (address),
      .write_data_o   (write_data),
      .grant_i        (1'b1),
      .access_fault_i (access != 0 && !(to_ram || to_uart || to_trigger || to_exit)),
      .read_data_i    (ram_data | uart_data | 32'(trigger_read_q)),
      .seed_valid_i,
      .seed_i
  );

  assign to_ram = address[31:RamBits] == RamBase[31:RamBits];
  assign to_uart = address[31:3] == UartBase[31:3];
  assign to_trigger = address[31:2] == TriggerAddress[31:2];
  assign to_exit = address[31:2] == ExitAddress[31:2];

  ram #(
      .AddressBits(RamBits - 2)
  ) u_ram (
      .clk_i,
      .fetch_address_i(fetch_address[RamBits-1:2]),
      .instruction_o  (instruction),
      .access_i       (to_ram && !rst_i ? access : '0),
      .address_i      (address[RamBits-1:2]),
      .write_data_i   (write_data),
      .read_data_o    (ram_data)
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

  always_ff @(posedge clk_i) begin
    fetch_fault_q  <= fetch_address[31:RamBits] != RamBase[31:RamBits];
    trigger_read_q <= to_trigger && access.read && trigger_o;
    if (to_trigger && access.write[0]) trigger_o <= write_data[0];
    if (to_exit && access.write[0]) {exited_o, exit_code_o} <= {1'b1, write_data[7:0]};
    if (rst_i) {trigger_o, exited_o, exit_code_o} <= '0;
  end

  logic unused_address;
  assign unused_address = ^{fetch_address[1:0], address[1:0]};
endmodule
