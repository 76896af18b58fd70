// Health tests of a binary noise source: the two of NIST SP 800-90B, section 4.4, and one for
// periodic output. tests/rtl/test_entropy.py derives the limits from the assumed min-entropy.
module entropy_health (
    input logic clk_i,
    input logic rst_i,

    input  logic valid_i,
    input  logic sample_i,
    output logic alarm_o    // from the cycle after the offending sample until reset
);
  localparam int RepetitionCutoff = 161;
  localparam int Window = 1024;
  localparam int ProportionCutoff = 979;
  localparam int Block = 256;
  localparam int Lags = 32;

  localparam int RunBits = $clog2(RepetitionCutoff);
  localparam int WindowBits = $clog2(Window);
  localparam int BlockBits = $clog2(Block);

  logic [WindowBits-1:0] position_q, ones_q, same;
  logic [RunBits-1:0] run_q;
  logic [Lags-1:0] history_q, differed_q, differed;
  logic repeated, block_ends, stuck, biased, periodic;

  // Repetition count
  assign repeated = sample_i == history_q[0];
  assign stuck = repeated && run_q == RunBits'(RepetitionCutoff - 1);

  // Adaptive proportion, of both values: a rare first sample must not excuse its window.
  assign same = sample_i ? ones_q : position_q - ones_q;
  assign biased = same == WindowBits'(ProportionCutoff - 1);

  // SEC: rings that lock to the clock give a balanced pattern that passes both tests above. So in
  // each block, and for each lag, some sample must differ from the one that many places before it.
  assign block_ends = &position_q[BlockBits-1:0];
  assign differed = differed_q | (history_q ^ {Lags{sample_i}});
  assign periodic = block_ends && !(&differed);

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      position_q <= position_q + 1;
      history_q <= {history_q[Lags-2:0], sample_i};
      run_q <= repeated ? run_q + 1 : 1;
      ones_q <= &position_q ? '0 : ones_q + WindowBits'(sample_i);
      differed_q <= block_ends ? '0 : differed;
      if (stuck || biased || periodic) alarm_o <= 1'b1;
    end
    if (rst_i) {position_q, history_q, run_q, ones_q, differed_q, alarm_o} <= '0;
  end

  `SEC_ASSERT(periodic_block_raises_the_alarm,
              $past(!rst_i && valid_i && block_ends && differed != '1) -> alarm_o)
endmodule
