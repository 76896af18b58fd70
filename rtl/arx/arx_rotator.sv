// Rotates each lane left. The lanes and the amount come a cycle before the data.
//
// Each quarter of the word turns by itself, and then each bit moves to its place in another
// quarter. That is three levels of four-way multiplexers for any width of lane.
module arx_rotator
  import arx_pkg::*;
(
    input logic clk_i,

    input  lanes_e       lanes_i,
    input  logic   [5:0] amount_i,  // less than the width of a lane
    input  data_t        data_i,
    output data_t        data_o
);
  logic [3:0] amount_q;
  logic [15:0] turned[4], wrapped;

  always_ff @(posedge clk_i) amount_q <= amount_i[3:0];

  always_comb begin
    for (int quarter = 0; quarter < 4; quarter++) begin
      turned[quarter] = data_i[16*quarter+:16];
      for (int k = 0; k < 4; k++) begin
        if (amount_q[k]) turned[quarter] = turned[quarter] << 2 ** k | turned[quarter] >> 16 - 2 ** k;
      end
    end
  end

  // A bit that wrapped round in its quarter moves one quarter further than the others.
  assign wrapped = ~(16'hffff << amount_i[3:0]);

  for (genvar i = 0; i < 16; i++) begin : g_bit
    logic [1:0] distance;
    logic [3:0] column;
    // Whether the bit comes from the other quarter of a half, and from the other half
    logic other_quarter_q;
    logic [1:0] other_half_q;  // for even and for odd quarters

    assign distance = amount_i[5:4] + 2'(wrapped[i]);
    assign column   = {turned[3][i], turned[2][i], turned[1][i], turned[0][i]};

    always_ff @(posedge clk_i) begin
      other_quarter_q <= lanes_i != Lanes16 && distance[0];
      other_half_q <= lanes_i == Lanes64 ? {distance[1], ^distance} : '0;
    end

    for (genvar quarter = 0; quarter < 4; quarter++) begin : g_quarter
      assign data_o[16*quarter+i] = column[2'(quarter)^{other_half_q[quarter%2], other_quarter_q}];
    end
  end
endmodule
