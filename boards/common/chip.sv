// What is the same in every FPGA: the system, its power-on reset and its JTAG transport.
//
// The tools set parameters on `top`, so every board declares them and hands them down with these
// two macros. A new field of config_t needs a line in the second, and no edit to any board.
`define CHIP_PARAMETERS(clock_hz) \
    parameter int ClockHz = clock_hz, \
    parameter int Baud = 230_400, \
    parameter bit Debug = 1, \
    parameter bit Eval = 0, \
    `CONFIG_PARAMETERS

`define CHIP_ARGUMENTS \
    .ClockHz(ClockHz), \
    .Baud(Baud), \
    .Harts(Harts), \
    .RamBits(RamBits), \
    .Xmask(Xmask), \
    .XmaskField(XmaskField), \
    .Xmask2(Xmask2), \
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
  localparam config_pkg::config_t Config = `CONFIG_FROM_PARAMETERS(Debug, Eval);

  logic power_on;
  dmi_request_t request;
  dmi_response_t response;

  power_on_reset u_reset (
      .clk_i   (clk),
      .locked_i(locked),
      .rst_o   (power_on)
  );

  system #(
      .Config (Config),
      .ClockHz(ClockHz),
      .Baud   (Baud)
  ) u_system (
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
