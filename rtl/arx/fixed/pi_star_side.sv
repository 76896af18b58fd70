// Mu or nu of Pi-Cipher's star: four rotated sums, made in 4 / Adders steps, and their mixing.
module pi_star_side
  import pi_star_pkg::*;
#(
    parameter int Width = 64,
    parameter int Adders = 1,
    parameter int Side = 0,
    localparam int Steps = 4 / Adders
) (
    input logic clk_i,

    input logic                  load_i,
    input logic [3:0][Width-1:0] words_i,
    input logic [Steps-1:0]      step_i,  // one-hot, or zero when idle

    output logic [3:0][Width-1:0] mixed_o  // in the cycle after the last step
);
  logic [3:0][Width-1:0] words_q, sums;

  always_ff @(posedge clk_i) if (load_i) words_q <= words_i;

  for (genvar adder = 0; adder < Adders; adder++) begin : g_adder
    logic [Steps-1:0][3:0][Width-1:0] choices;
    logic [3:0][Width-1:0] operands;
    logic [Width-1:0] total;

    // An operand is one of two neighbouring words, whichever sum is being made.
    always_comb begin
      operands = choices[0];
      for (int step = 1; step < Steps; step++) if (step_i[step]) operands = choices[step];
    end
    assign total = operands[0] + operands[1] + operands[2] + operands[3];

    // Each sum has a register of its own, so its rotation is only wiring.
    for (genvar step = 0; step < Steps; step++) begin : g_step
      localparam int Sum = adder * Steps + step;
      localparam int Left = sum_rotation(Width, Side, Sum);
      localparam int LeftOut = word_left_out(Side, Sum);
      localparam logic [Width-1:0] Constant = Width'(sum_constant(Width, Side, Sum));
      logic [Width-1:0] sum_q;

      assign choices[step] = {
        Constant, words_q[LeftOut>2 ? 2 : 3], words_q[LeftOut>1 ? 1 : 2], words_q[LeftOut>0 ? 0 : 1]
      };
      always_ff @(posedge clk_i) if (step_i[step]) sum_q <= total;
      assign sums[Sum] = {sum_q[Width-Left-1:0], sum_q[Width-1-:Left]};
    end
  end

  for (genvar word = 0; word < 4; word++) begin : g_mix
    localparam int LeftOut = sum_left_out(Side, word);
    assign mixed_o[word] = sums[(LeftOut+1)%4] ^ sums[(LeftOut+2)%4] ^ sums[(LeftOut+3)%4];
  end
endmodule
