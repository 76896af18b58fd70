// The simulated board. Its inputs are registered, as a real board's would be. That also spares the
// simulator from evaluating the core again whenever an input might have changed.
module board #(
    `CONFIG_PARAMETERS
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
  localparam config_pkg::config_t Config = `CONFIG_FROM_PARAMETERS(1'b0, 1'b1);

  logic rst_q, seed_valid_q;
  logic [79:0] seed_q;

  always_ff @(posedge clk_i) {rst_q, seed_valid_q, seed_q} <= {rst_i, seed_valid_i, seed_i};

  // The harness fills RAM and gives the seed, so the devices of rtl/system are left out.
  // verilator lint_off PINCONNECTEMPTY
  soc #(
      .Config(Config),
      .ClocksPerBit(`CLOCKS_PER_BIT)
  ) u_soc (
      .clk_i,
      .rst_i          (rst_q),
      .seed_valid_i   (seed_valid_q),
      .seed_i         (seed_q),
      .seed_failed_i  (1'b0),
      .fetch_address_o(),
      .fetched_i      (1'b0),
      .instruction_i  ('0),
      .access_o       (),
      .address_o      (),
      .write_data_o   (),
      .claimed_i      (1'b0),
      .read_data_i    ('0),
      .halt_i         (1'b0),
      .debug_mode_o   (),
      .uart_rx_i,
      .uart_tx_o,
      .trigger_o,
      .exited_o,
      .exit_code_o
  );
  // verilator lint_on PINCONNECTEMPTY
endmodule
