// The system as a debugger sees it, behind any of the three JTAG transports.
module debug_board
  import debug_pkg::*;
#(
    `CONFIG_PARAMETERS
) (
    input logic clk_i,
    input logic power_on_i,

    input  logic [1:0] transport_i,  // 0 pins, 1 ECP5, 2 Xilinx
    input  logic       tck_i,
    input  logic       tms_i,
    input  logic       tdi_i,
    output logic       tdo_o,

    output logic       uart_tx_o,
    output logic       uart_slow_o,
    output logic       in_program_o,  // and not in the boot ROM
    output logic       halted_o,
    output logic       exited_o,
    output logic [7:0] exit_code_o
);
  localparam config_pkg::config_t Config = `CONFIG_FROM_PARAMETERS(1'b1, 1'b1);
  localparam int Baud = 230_400;

  dmi_request_t requests[3];
  dmi_response_t response;
  logic tdo[3];
  logic unused_trigger, unused_failure;

  system #(
      .Config(Config),
      .ClockHz(`CLOCKS_PER_BIT * Baud),
      .Baud(Baud)
  ) u_system (
      .clk_i,
      .power_on_i,
      .button_i        (1'b0),
      .uart_rx_i       (1'b1),
      .uart_tx_o,
      .trigger_o       (unused_trigger),
      .entropy_failed_o(unused_failure),
      .dmi_i           (requests[transport_i]),
      .dmi_o           (response)
  );

  jtag_pins u_pins (
      .clk_i,
      .rst_i(power_on_i),
      .tck_i,
      .tms_i,
      .tdi_i,
      .tdo_o(tdo[0]),
      .dmi_o(requests[0]),
      .dmi_i(response)
  );

  jtag_ecp5 u_ecp5 (
      .clk_i,
      .rst_i(power_on_i),
      .dmi_o(requests[1]),
      .dmi_i(response)
  );

  assign {u_ecp5.u_port.tck_pin, u_ecp5.u_port.tms_pin} = {tck_i, tms_i};
  assign u_ecp5.u_port.tdi_pin = tdi_i;
  assign tdo[1] = u_ecp5.u_port.tdo_pin;

  jtag_xilinx u_xilinx (
      .clk_i,
      .rst_i(power_on_i),
      .dmi_o(requests[2]),
      .dmi_i(response)
  );

  for (genvar user = 3; user <= 4; user++) begin : g_user
    assign u_xilinx.g_user[user].u_port.tck_pin = tck_i;
    assign u_xilinx.g_user[user].u_port.tms_pin = tms_i;
    assign u_xilinx.g_user[user].u_port.tdi_pin = tdi_i;
  end
  assign tdo[2] = u_xilinx.selected[4] ? u_xilinx.g_user[4].u_port.tdo_pin
                                       : u_xilinx.g_user[3].u_port.tdo_pin;

  assign tdo_o = tdo[transport_i];
  assign uart_slow_o = u_system.u_soc.u_uart.slow_q;
  assign in_program_o = u_system.u_boot.left_q;
  assign {halted_o, exited_o} = {u_system.debug_mode, u_system.exited};
  assign exit_code_o = u_system.exit_code;
endmodule
