// What every board instantiates: the SoC with its boot ROM, entropy source and debug module.
module system
  import config_pkg::*;
  import core_pkg::*;
  import debug_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter int ClockHz = 35_000_000,
    parameter int Baud = 230_400
) (
    input logic clk_i,
    input logic power_on_i,  // synchronous, for four cycles or more; resets everything
    input logic button_i,    // asynchronous; spares the debug module and the record of the image

    input  logic uart_rx_i,
    output logic uart_tx_o,
    output logic trigger_o,
    output logic entropy_failed_o,

    // From a JTAG transport of rtl/debug or boards/common
    input  dmi_request_t  dmi_i,
    output dmi_response_t dmi_o
);
  localparam int ClocksPerBit = (ClockHz + Baud / 2) / Baud;
  localparam word_t BootAddress = 32'h0001_0000;

  access_t access;
  word_t fetch_address, address, write_data;
  word_t boot_instruction, boot_data, debug_instruction, debug_data, framed_data;
  logic boot_fetched, boot_claimed, debug_fetched, debug_claimed;
  logic rst, debug_reset, halt, debug_mode, seed_valid, exited;
  logic frame_input, frame_output, soc_rx, soc_tx;
  logic [79:0] seed;
  logic [7:0] exit_code;

  soc #(
      .Config(Config),
      .ClocksPerBit(ClocksPerBit),
      .BootAddress(BootAddress)
  ) u_soc (
      .clk_i,
      .rst_i          (rst),
      .seed_valid_i   (seed_valid),
      .seed_i         (seed),
      .seed_failed_i  (entropy_failed_o),
      .fetch_address_o(fetch_address),
      .fetched_i      (boot_fetched || debug_fetched),
      .instruction_i  (boot_instruction | debug_instruction),
      .access_o       (access),
      .address_o      (address),
      .write_data_o   (write_data),
      .claimed_i      (boot_claimed || debug_claimed),
      .read_data_i    (boot_data | debug_data | framed_data),
      .halt_i         (halt),
      .debug_mode_o   (debug_mode),
      .uart_rx_i      (soc_rx),
      .uart_tx_o      (soc_tx),
      .trigger_o,
      .exited_o       (exited),
      .exit_code_o    (exit_code)
  );

  boot #(
      .Base(BootAddress),
      .ClockHz(ClockHz),
      .ClocksPerBit(ClocksPerBit),
      .RamBits(Config.RamBits)
  ) u_boot (
      .clk_i,
      .power_on_i,
      .button_i,
      .debug_reset_i  (debug_reset),
      .uart_rx_i,
      .exited_i       (exited),
      .exit_code_i    (exit_code),
      .seed_valid_i   (seed_valid),
      .seed_failed_i  (entropy_failed_o),
      .rst_o          (rst),
      .frame_input_o  (frame_input),
      .frame_output_o (frame_output),
      .fetch_address_i(fetch_address),
      .fetched_o      (boot_fetched),
      .instruction_o  (boot_instruction),
      .access_i       (access),
      .address_i      (address),
      .write_data_i   (write_data),
      .claimed_o      (boot_claimed),
      .read_data_o    (boot_data)
  );

  framed_uart #(
      .ClocksPerBit(ClocksPerBit)
  ) u_framed_uart (
      .clk_i,
      .power_on_i,
      .frame_input_i (frame_input),
      .frame_output_i(frame_output),
      .access_i      (access),
      .address_i     (address),
      .write_data_i  (write_data),
      .read_data_o   (framed_data),
      .soc_rx_o      (soc_rx),
      .soc_tx_i      (soc_tx),
      .rx_i          (uart_rx_i),
      .tx_o          (uart_tx_o)
  );

  entropy u_entropy (
      .clk_i,
      .rst_i       (rst),
      .seed_valid_o(seed_valid),
      .seed_o      (seed),
      .failed_o    (entropy_failed_o)
  );

  if (Config.Debug) begin : g_debug
    debug_module u_debug (
        .clk_i,
        .rst_i          (power_on_i),
        .dmi_i,
        .dmi_o,
        .hart_in_reset_i(rst),
        .reset_o        (debug_reset),
        .halt_o         (halt),
        .debug_mode_i   (debug_mode),
        .fetch_address_i(fetch_address),
        .fetched_o      (debug_fetched),
        .instruction_o  (debug_instruction),
        .access_i       (access),
        .address_i      (address),
        .write_data_i   (write_data),
        .claimed_o      (debug_claimed),
        .read_data_o    (debug_data)
    );
  end else begin : g_no_debug
    logic unused_debug;
    assign unused_debug = ^{dmi_i, debug_mode};
    assign {dmi_o, debug_reset, halt, debug_fetched, debug_instruction} = '0;
    assign {debug_claimed, debug_data} = '0;
  end
endmodule
