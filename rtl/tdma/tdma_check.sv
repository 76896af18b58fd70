// Judges a job before its first access, in two cycles: the sizes of its buffers, then their places.
module tdma_check
  import core_pkg::*;
  import tdma_pkg::*;
#(
    parameter word_t RamBase = 32'h8000_0000,
    parameter int RamBits = 17
) (
    input logic clk_i,

    // Job
    input word_t  source_i,
    input word_t  destination_i,
    input shape_t shape_i,
    input logic   reverse_i,

    input  logic    measure_i,
    input  logic    judge_i,
    output status_e verdict_o
);
  localparam int AddressBits = RamBits - 2;
  typedef logic [AddressBits+1:0] words_t;
  localparam words_t RamWords = words_t'(1) << AddressBits;

  words_t source_words_q, destination_words_q, source, destination, source_end, destination_end;

  // A size that cannot fit is cut down to one that still cannot.
  function automatic words_t product(logic [15:0] a, logic [11:0] b);
    logic [27:0] words = 28'(a) * 28'(b);
    return {words[27:AddressBits+1] != 0, words[27:AddressBits+1] != 0 ? '0 : words[AddressBits:0]};
  endfunction

  function automatic logic is_ram_word(word_t address);
    return address >> RamBits == RamBase >> RamBits && address[1:0] == 0;
  endfunction

  always_ff @(posedge clk_i) begin
    if (measure_i) begin
      automatic logic [2:0] shift = log_lanes(shape_i.log_shares, shape_i.log_copies);
      automatic logic [15:0] groups = ((shape_i.items - 16'd1) >> shift) + 16'd1;
      automatic words_t sliced = product(groups, shape_i.bits);
      automatic words_t plain = product(shape_i.items, ((shape_i.bits - 12'd1) >> 5) + 12'd1);
      source_words_q <= reverse_i ? sliced : plain;
      destination_words_q <= reverse_i ? plain : sliced;
    end
  end

  always_comb begin
    {source, destination, source_end, destination_end} = '0;
    verdict_o = Ok;
    if (judge_i) begin
      source = words_t'(source_i[RamBits-1:2]);
      destination = words_t'(destination_i[RamBits-1:2]);
      source_end = source + source_words_q;
      destination_end = destination + destination_words_q;
      if (&shape_i.log_shares || &shape_i.log_copies || shape_i.bits == 0 || shape_i.items == 0)
        verdict_o = BadConfiguration;
      else if (!is_ram_word(source_i) || !is_ram_word(destination_i)) verdict_o = BusError;
      else if (source_end > RamWords || destination_end > RamWords) verdict_o = BusError;
      else if (source < destination_end && destination < source_end) verdict_o = BadConfiguration;
    end
  end
endmodule
