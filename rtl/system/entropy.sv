// The entropy source. After each reset it gives one seed, or fails until the next reset.
// docs/hardware/boot.md says what it assumes.
module entropy (
    input logic clk_i,
    input logic rst_i,

    output logic        seed_valid_o,  // for one cycle
    output logic [79:0] seed_o,
    output logic        failed_o
);
  localparam int Rings = 8;
  localparam int CyclesPerSample = 8;
  localparam int Samples = 2048;
  // The seed is the remainder of the samples by the irreducible x^80 + x^9 + x^4 + x^2 + 1.
  localparam logic [79:0] Polynomial = 80'h215;

  localparam int PhaseBits = $clog2(CyclesPerSample);
  localparam int IndexBits = $clog2(Samples);

  typedef enum logic [2:0] {
    Stopped,
    Collect,
    Judge,
    Done,
    Failed
  } state_e;

  state_e state_q;
  logic [Rings-1:0] levels;
  logic [PhaseBits-1:0] phase_q;
  logic [IndexBits-1:0] index_q;
  logic running_q, sample_q, sample_valid, alarm;

  // SEC: the rings run only while they are needed, so they add no noise that could hide a leak.
  entropy_rings #(
      .Rings(Rings)
  ) u_rings (
      .clk_i,
      .enable_i(running_q),
      .levels_o(levels)
  );

  assign sample_valid = state_q == Collect && &phase_q;

  entropy_health u_health (
      .clk_i,
      .rst_i,
      .valid_i (sample_valid),
      .sample_i(sample_q),
      .alarm_o (alarm)
  );

  always_ff @(posedge clk_i) begin
    case (state_q)
      Stopped: state_q <= Collect;
      Collect: begin
        // A sample is the parity of all rings over all its cycles.
        sample_q <= ^levels ^ (sample_q && !sample_valid);
        {index_q, phase_q} <= {index_q, phase_q} + 1;
        if (sample_valid) seed_o <= {seed_o[78:0], sample_q} ^ (seed_o[79] ? Polynomial : '0);
        if (sample_valid && &index_q) state_q <= Judge;
        if (alarm) state_q <= Failed;
      end
      // SEC: the seed leaves only after its last sample has passed the tests too.
      Judge:   state_q <= alarm ? Failed : Done;
      // SEC: no copy of the generators' key stays behind.
      default: seed_o <= '0;
    endcase
    running_q <= state_q == Collect;
    seed_valid_o <= state_q == Judge && !alarm;
    failed_o <= state_q == Failed;

    if (rst_i) begin
      state_q <= Stopped;
      {index_q, phase_q, sample_q, running_q, seed_valid_o, seed_o, failed_o} <= '0;
    end
  end

  `SEC_ASSERT(rings_run_only_to_collect, u_rings.enable_i -> $past(state_q == Collect))
  `SEC_ASSERT(seed_has_passed_the_tests, seed_valid_o -> state_q == Done && !alarm)
  `SEC_ASSERT(seed_is_wiped, $past(state_q == Done || state_q == Failed) -> seed_o == 0)
endmodule
