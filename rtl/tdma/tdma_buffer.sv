// The 32 x 32 bit buffer. Words enter as rows and leave as columns, in both directions: a forward
// job turns items into slice words, and a reverse job slice words into items.
module tdma_buffer
  import core_pkg::*;
  import tdma_pkg::*;
(
    input logic clk_i,

    // Job
    input logic [1:0] log_shares_i,
    input logic [1:0] log_copies_i,
    input flags_t     flags_i,
    input logic       clear_i,

    // A word from RAM; as a slice word, it holds the items from `load_lane_i` upwards.
    input  logic       load_i,
    input  logic [4:0] row_i,
    input  logic [4:0] load_lane_i,
    input  word_t      data_i,
    output logic       disagree_o,

    // A word for RAM
    input  logic       store_i,
    input  logic [4:0] column_i,
    input  logic [4:0] store_lane_i,
    input  word_t      random_i,
    output word_t      data_o
);
  // One packed value: Yosys gives an unpacked array flip-flops with an enable, 10,000 um2 more.
  struct packed {word_t [31:0] rows;} tile_q;
  word_t row;

  always_comb begin
    {row, disagree_o} = '0;
    if (load_i && flags_i.reverse) begin
      row = unshare(first_copy(data_i, log_copies_i), log_shares_i) << load_lane_i;
      disagree_o = data_i != replicate(data_i, log_copies_i, flags_i.complementary);
    end else if (load_i) begin
      row = data_i;
    end
  end

  // A row starts as zero and only gains bits, which takes one gate for each bit.
  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      tile_q <= '0;
    end else if (load_i) begin
      for (int i = 0; i < 32; i++) tile_q.rows[i] <= tile_q.rows[i] | (row_i == 5'(i) ? row : '0);
    end
  end

  always_comb begin
    data_o = '0;
    if (store_i) begin
      for (int i = 0; i < 32; i++) data_o[i] = tile_q.rows[i][column_i];
      if (!flags_i.reverse) begin
        data_o = share(data_o >> store_lane_i, random_i, log_shares_i);
        data_o = replicate(data_o, log_copies_i, flags_i.complementary);
      end
    end
  end
endmodule
