// The SoC on a few pins, for measuring its size and speed without a board.
//
// The seed is shifted in from a pin: a constant would let synthesis remove part of the generator.
module fit_top #(
    `CONFIG_PARAMETERS,
    parameter int ClocksPerBit = 304  // 115,200 baud at 35 MHz
) (
    input logic clk_i,
    input logic rst_i,

    input logic seed_valid_i,
    input logic seed_bit_i,

    input  logic       uart_rx_i,
    output logic       uart_tx_o,
    output logic       trigger_o,
    output logic       exited_o,
    output logic [7:0] exit_code_o
);
  localparam config_pkg::config_t Config = `CONFIG_FROM_PARAMETERS(1'b0, 1'b0);

  logic [79:0] seed_q;
  logic rst_q, seed_valid_q;

  // Paths from a pin are not timed, so those from the reset and the seed start at a register.
  always_ff @(posedge clk_i) begin
    rst_q <= rst_i;
    seed_valid_q <= seed_valid_i;
    seed_q <= {seed_q[78:0], seed_bit_i};
  end

  soc #(
      .Config(Config),
      .ClocksPerBit(ClocksPerBit)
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
endmodule
