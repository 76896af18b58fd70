// A fixed datapath on three pins, for measuring its size and speed.
module pi_star_fit_top #(
    parameter int Width  = 64,
    parameter int Adders = 1
) (
    input  logic clk_i,
    input  logic pin_i,
    output logic pin_o
);
  logic rst, start, ready, done;
  logic [4*Width-1:0] x, y, z;

  fit_chain #(
      .Inputs (8 * Width + 2),
      .Outputs(4 * Width + 2)
  ) u_chain (
      .clk_i,
      .pin_i,
      .pin_o,
      .inputs_o ({y, x, start, rst}),
      .outputs_i({z, done, ready})
  );

  pi_star #(
      .Width (Width),
      .Adders(Adders)
  ) u_star (
      .clk_i,
      .rst_i  (rst),
      .start_i(start),
      .ready_o(ready),
      .x_i    (x),
      .y_i    (y),
      .done_o (done),
      .z_o    (z)
  );
endmodule
