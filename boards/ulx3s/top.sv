// The ULX3S, with an ECP5-85F.
module top #(
    `CHIP_PARAMETERS(35_000_000)
) (
    input  logic clk_i,
    input  logic button_i,
    input  logic uart_rx_i,
    output logic uart_tx_o,
    output logic trigger_o,
    output logic led_o,
    output logic esp32_l2_o,
    output logic esp32_f1_o
);
  logic clk, locked;

  // The ESP32's stock firmware loads a bitstream of its own if its GPIO0 stays low. That is L2 up
  // to version 3.1.4 of the board, where F1 is its enable, and F1 from 3.1.6 on.
  assign esp32_l2_o = 1;
  assign esp32_f1_o = 1;

  clock_ecp5 #(
      .InputHz(25_000_000),
      .ClockHz(ClockHz)
  ) u_clock (
      .clk_i,
      .clk_o   (clk),
      .locked_o(locked)
  );

  chip #(.Ecp5(1), `CHIP_ARGUMENTS) u_chip (.*);
endmodule
