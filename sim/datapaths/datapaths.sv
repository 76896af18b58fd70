// The ARX element and the six fixed datapaths side by side, for tools/tessera/synthesis/datapaths.
module datapaths (
    input logic clk_i,
    input logic rst_i,

    // The element's bus
    input  logic        read_i,
    input  logic        write_i,
    input  logic [ 8:0] address_i,
    input  logic [31:0] write_data_i,
    output logic [31:0] read_data_o,

    // One fixed datapath: 0 to 2 have 16-bit words and 3 to 5 have 64, the fewest adders first
    input  logic [  2:0] choice_i,
    input  logic         start_i,
    input  logic [255:0] x_i,
    input  logic [255:0] y_i,
    output logic         ready_o,
    output logic         done_o,
    output logic [255:0] z_o
);
  logic [5:0] ready, done;
  logic [255:0] z[6];

  arx u_arx (.*);

  for (genvar i = 0; i < 6; i++) begin : g_star
    localparam int Width = i < 3 ? 16 : 64;
    logic [4*Width-1:0] result;

    pi_star #(
        .Width (Width),
        .Adders(1 << i % 3)
    ) u_star (
        .clk_i,
        .rst_i,
        .start_i(start_i && choice_i == i),
        .ready_o(ready[i]),
        .x_i    (x_i[4*Width-1:0]),
        .y_i    (y_i[4*Width-1:0]),
        .done_o (done[i]),
        .z_o    (result)
    );
    assign z[i] = 256'(result);
  end

  assign {ready_o, done_o, z_o} = {ready[choice_i], done[choice_i], z[choice_i]};
endmodule
