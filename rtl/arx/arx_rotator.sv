// Rotates each lane left. The lanes and the amount come a cycle before the data.
//
// Four rows of multiplexers turn each quarter of the word by itself, and two more move each bit to
// its quarter. So lanes cost no more in the data's path than a plain 64-bit rotator.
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
  logic [15:0] wrapped, other_quarter_q, even_other_half_q, odd_other_half_q;
  data_t turned, paired;

  // A bit that wraps round in its quarter moves one quarter further than the others.
  assign wrapped = ~(16'hffff << amount_i[3:0]);

  always_ff @(posedge clk_i) begin
    amount_q <= amount_i[3:0];
    for (int i = 0; i < 16; i++) begin
      automatic logic [1:0] quarters = amount_i[5:4] + 2'(wrapped[i]);
      other_quarter_q[i]   <= lanes_i != Lanes16 && quarters[0];
      even_other_half_q[i] <= lanes_i == Lanes64 && ^quarters;
      odd_other_half_q[i]  <= lanes_i == Lanes64 && quarters[1];
    end
  end

  for (genvar row = 0; row < 4; row++) begin : g_row
    localparam int Step = 2 ** row;
    data_t straight, moved, chosen;

    if (row == 0) begin : g_first
      assign straight = data_i;
    end else begin : g_later
      assign straight = g_row[row-1].chosen;
    end

    for (genvar low = 0; low < 64; low += 16) begin : g_quarter
      assign moved[low+:16] = {straight[low+:16-Step], straight[low+15-:Step]};
    end

    arx_mux u_turn (
        .select_i({64{amount_q[row]}}),
        .zero_i  (straight),
        .one_i   (moved),
        .data_o  (chosen)
    );
  end
  assign turned = g_row[3].chosen;

  arx_mux u_quarters (
      .select_i({4{other_quarter_q}}),
      .zero_i  (turned),
      .one_i   ({turned[47:32], turned[63:48], turned[15:0], turned[31:16]}),
      .data_o  (paired)
  );

  arx_mux u_halves (
      .select_i({2{odd_other_half_q, even_other_half_q}}),
      .zero_i  (paired),
      .one_i   ({paired[31:0], paired[63:32]}),
      .data_o
  );
endmodule
