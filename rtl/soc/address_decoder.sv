// The memory map: which device, if any, takes a request.
module address_decoder
  import config_pkg::*;
  import core_pkg::*;
#(
    parameter config_t Config  = DefaultConfig,
    parameter word_t   RamBase = 32'h8000_0000
) (
    input access_t     request_i,
    input logic [31:2] address_i,
    input logic        claimed_i,  // by a device of rtl/system

    output logic to_ram_o,
    output logic to_tdma_o,
    output logic to_arx_o,
    output logic to_uart_o,
    output logic to_trigger_o,
    output logic to_exit_o,
    output logic mapped_o
);
  localparam word_t TdmaBase = 32'h0300_0000;
  localparam word_t ArxBase = 32'h0400_0000;
  localparam word_t UartBase = 32'h1000_0000;
  localparam word_t TriggerAddress = 32'h1000_0008;
  localparam word_t ExitAddress = 32'h1000_000c;
  localparam int RamBits = Config.RamBits;

  // A cluster takes its harts' accesses to RAM by itself.
  assign to_ram_o = Config.Harts == 1 && address_i[31:RamBits] == RamBase[31:RamBits];
  // The T-DMA has seven registers, and takes no store of less than a word.
  assign to_tdma_o = Config.Tdma && address_i[31:5] == TdmaBase[31:5] && address_i[4:2] != 7
      && (request_i.read || &request_i.write);
  // Nor does the ARX element, which has six registers and its data memory.
  assign to_arx_o = Config.Arx && address_i[31:11] == ArxBase[31:11]
      && (address_i[10] || (address_i[9:5] == 0 && address_i[4:3] != 3))
      && (request_i.read || &request_i.write);
  assign to_uart_o = address_i[31:3] == UartBase[31:3];
  assign to_trigger_o = address_i == TriggerAddress[31:2];
  assign to_exit_o = address_i == ExitAddress[31:2];
  assign mapped_o = to_ram_o || to_tdma_o || to_arx_o || to_uart_o || to_trigger_o || to_exit_o
      || claimed_i;
endmodule
