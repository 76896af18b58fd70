// Walks through a job's two buffers, a tile at a time. A tile is up to 32 bits of up to 32 items;
// each is walked once as items and once as slice words, in either order.
module tdma_walker
  import tdma_pkg::*;
#(
    parameter int AddressBits = 15  // of a word address
) (
    input logic clk_i,

    // Job
    input logic                   start_i,
    input shape_t                 shape_i,
    input logic [AddressBits-1:0] items_address_i,
    input logic [AddressBits-1:0] slices_address_i,

    // The word to access in this cycle; all zero without a step
    input  logic                   step_i,
    input  logic                   sliced_i,
    input  logic                   storing_i,
    output logic [AddressBits-1:0] address_o,
    output logic [            4:0] index_o,      // of an item, or of a slice word's bit
    output logic [            4:0] lane_o,       // the first item of a slice word
    output logic                   last_word_o,  // of this walk through the tile
    output logic                   last_tile_o
);
  typedef logic [AddressBits-1:0] address_t;

  address_t item_q, tile_q, slice_q;
  logic [15:0] last_item_q;  // both counted from the tile's corner
  logic [11:0] last_bit_q;
  logic [4:0] index_q, lane_q, top_item, top_bit;
  logic [5:0] next_lane;
  logic last_block, last_offset, last_index;

  always_comb begin
    {address_o, index_o, lane_o, last_word_o, last_tile_o} = '0;
    {top_item, top_bit, next_lane, last_block, last_offset, last_index} = '0;
    if (step_i) begin
      last_block = last_item_q < 32;
      last_offset = last_bit_q < 32;
      top_item = last_block ? last_item_q[4:0] : 31;
      top_bit = last_offset ? last_bit_q[4:0] : 31;
      next_lane = 6'(lane_q) + (6'd1 << log_lanes(shape_i.log_shares, shape_i.log_copies));
      last_index = index_q == (sliced_i ? top_bit : top_item);
      last_word_o = last_index && (!sliced_i || next_lane > 6'(top_item));
      last_tile_o = last_block && last_offset;
      {address_o, index_o, lane_o} = {sliced_i ? slice_q : item_q, index_q, lane_q};
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {item_q, tile_q, slice_q} <= {items_address_i, items_address_i, slices_address_i};
      {last_item_q, last_bit_q} <= {shape_i.items - 16'd1, shape_i.bits - 12'd1};
      {index_q, lane_q} <= '0;
    end else if (step_i) begin
      index_q <= last_index ? '0 : index_q + 1;
      if (last_index) lane_q <= last_word_o ? '0 : next_lane[4:0];

      if (sliced_i) slice_q <= slice_q + 1;
      else if (last_index) {item_q, tile_q} <= {2{(last_offset ? item_q : tile_q) + address_t'(1)}};
      else item_q <= item_q + address_t'(shape_i.bits[11:5]) + address_t'(|shape_i.bits[4:0]);

      if (storing_i && last_word_o) begin
        last_bit_q <= last_offset ? shape_i.bits - 1 : last_bit_q - 32;
        if (last_offset) last_item_q <= last_item_q - 32;
      end
    end
  end
endmodule
