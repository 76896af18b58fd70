// What is the same in every FPGA: the system, its power-on reset and its JTAG transport.
//
// The tools set parameters on `top`, so every board declares them and hands them down with these
// two macros. A new parameter of `system` needs a line in each, and no edit to any board.
`define CHIP_PARAMETERS(clock_hz) \
    parameter int ClockHz = clock_hz, \
    parameter int Baud = 230_400, \
    parameter int Harts = 1, \
    parameter int RamBits = 17, \
    parameter bit Xmask = 1, \
    parameter bit XmaskField = 1, \
    parameter bit Xskiva = 1, \
    parameter bit Tdma = 1, \
    parameter bit Arx = 0, \
    parameter bit Fused = 0, \
    parameter bit Debug = 1, \
    parameter bit Eval = 0, \
    parameter bit Blinding = 1

`define CHIP_ARGUMENTS \
    .ClockHz(ClockHz), \
    .Baud(Baud), \
    .Harts(Harts), \
    .RamBits(RamBits), \
    .Xmask(Xmask), \
    .XmaskField(XmaskField), \
    .Xskiva(Xskiva), \
    .Tdma(Tdma), \
    .Arx(Arx), \
    .Fused(Fused), \
    .Debug(Debug), \
    .Eval(Eval), \
    .Blinding(Blinding)

module chip
  import debug_pkg::*;
#(
    parameter bit Ecp5 = 0,  // or else a Xilinx 7 series
    parameter bit ButtonActive = 0,
    `CHIP_PARAMETERS(35_000_000)
) (
    input logic clk,
    input logic locked,  // asynchronous: the clock is steady
    input logic button_i,

    input  logic uart_rx_i,
    output logic uart_tx_o,
    output logic trigger_o,
    output logic led_o       // the entropy source has failed
);
  logic power_on;
  dmi_request_t request;
  dmi_response_t response;

  power_on_reset u_reset (
      .clk_i   (clk),
      .locked_i(locked),
      .rst_o   (power_on)
  );

  system #(`CHIP_ARGUMENTS) u_system (
      .clk_i           (clk),
      .power_on_i      (power_on),
      .button_i        (button_i == ButtonActive),
      .uart_rx_i,
      .uart_tx_o,
      .trigger_o,
      .entropy_failed_o(led_o),
      .dmi_i           (request),
      .dmi_o           (response)
  );

  if (!Debug) begin : g_no_jtag
    logic unused_response;
    assign unused_response = ^response;
    assign request = '0;
  end else if (Ecp5) begin : g_ecp5
    jtag_ecp5 u_jtag (
        .clk_i(clk),
        .rst_i(power_on),
        .dmi_o(request),
        .dmi_i(response)
    );
  end else begin : g_xilinx
    jtag_xilinx u_jtag (
        .clk_i(clk),
        .rst_i(power_on),
        .dmi_o(request),
        .dmi_i(response)
    );
  end
endmodule
