// The simulated board with another core. Its inputs are registered, as in sim/soc/board.sv.
module board (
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
  logic rst_q, seed_valid_q;
  logic [79:0] seed_q;

  always_ff @(posedge clk_i) {rst_q, seed_valid_q, seed_q} <= {rst_i, seed_valid_i, seed_i};

  guest_soc #(
      .ClocksPerBit(`CLOCKS_PER_BIT)
  ) u_soc (
      .rst_i       (rst_q),
      .seed_valid_i(seed_valid_q),
      .seed_i      (seed_q),
      .pc_o        (),
      .result_o    (),
      .retire_o    (),
      .trap_o      (),
      .accessing_o (),
      .*
  );
endmodule
