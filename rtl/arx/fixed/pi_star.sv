// A fixed datapath for Pi-Cipher's star operation, z = x * y. docs/results/area.md measures it.
//
// A star takes one cycle to register x and y, 4 / Adders for the sums of mu and nu, and one for
// sigma. The stages overlap: the next star may start in the last cycle of the sums.
module pi_star #(
    parameter int Width  = 64,  // of a word: 16 or 64
    parameter int Adders = 1    // of four operands, for each of mu and nu: 1, 2 or 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic                  start_i,  // ignored unless ready_o
    output logic                  ready_o,
    input  logic [3:0][Width-1:0] x_i,
    input  logic [3:0][Width-1:0] y_i,

    output logic                  done_o,  // for one cycle; z_o holds until the next result
    output logic [3:0][Width-1:0] z_o
);
  localparam int Steps = 4 / Adders;

  if ((Width != 16 && Width != 64) || Steps * Adders != 4) begin : g_refuse
    $error("pi_star: Width must be 16 or 64, and Adders 1, 2 or 4");
  end

  logic [Steps-1:0] step_q;
  logic load, summed_q;
  logic [1:0][3:0][Width-1:0] mixed;

  assign ready_o = Steps'(step_q << 1) == '0;
  assign load = start_i && ready_o;

  always_ff @(posedge clk_i) begin
    {done_o, summed_q, step_q} <= rst_i ? '0 : {summed_q, step_q, load};
  end

  for (genvar side = 0; side < 2; side++) begin : g_side
    pi_star_side #(
        .Width (Width),
        .Adders(Adders),
        .Side  (side)
    ) u_side (
        .clk_i,
        .load_i (load),
        .words_i(side == 0 ? x_i : y_i),
        .step_i (step_q),
        .mixed_o(mixed[side])
    );
  end

  always_ff @(posedge clk_i) begin
    if (summed_q) for (int i = 0; i < 4; i++) z_o[i] <= mixed[0][i] + mixed[1][i];
  end
endmodule
