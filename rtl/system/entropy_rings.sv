// Free-running ring oscillators, and their levels in the clock's domain.
//
// The rings are combinational loops: nextpnr needs --ignore-loops, and Vivado the constraints in
// docs/hardware/boot.md. Verilator gets a model in their place.
module entropy_rings #(
    parameter int Rings = 8
) (
    input  logic             clk_i,
    input  logic             enable_i,
    output logic [Rings-1:0] levels_o
);
  logic [Rings-1:0] taps;

`ifdef VERILATOR
  entropy_model #(
      .Rings(Rings)
  ) u_model (
      .clk_i,
      .enable_i,
      .taps_o(taps)
  );
`else
  // Different primes, so that the rings are less apt to lock to one another
  localparam int Lengths[8] = '{3, 5, 7, 11, 13, 17, 19, 23};

  // On the falling edge, because nextpnr cannot time a path through a loop, and calls one between
  // two rising edges a hold violation.
  logic enable_q;
  always_ff @(negedge clk_i) enable_q <= enable_i;

  for (genvar ring = 0; ring < Rings; ring++) begin : g_ring
    localparam int Length = Lengths[ring];
    (* DONT_TOUCH = "true", ALLOW_COMBINATORIAL_LOOPS = "true" *) logic [Length-1:0] nodes;
    assign taps[ring] = nodes[0];

    // Each stage is one NAND in a LUT of its own, which synthesis may not merge. Only the first is
    // gated, so a single edge goes round.
    for (genvar stage = 0; stage < Length; stage++) begin : g_stage
      logic previous, gate;
      assign previous = nodes[(stage+Length-1)%Length];
      assign gate = stage == 0 ? enable_q : 1'b1;
`ifdef TESSERA_ECP5
      (* keep *)
      LUT4 #(
          .INIT(16'h7777)
      ) u_ring_lut (
          .A(previous),
          .B(gate),
          .C(1'b0),
          .D(1'b0),
          .Z(nodes[stage])
      );
`elsif TESSERA_XILINX7
      (* keep, DONT_TOUCH = "true" *)
      LUT2 #(
          .INIT(4'h7)
      ) u_ring_lut (
          .I0(previous),
          .I1(gate),
          .O (nodes[stage])
      );
`else
      $error("the ring oscillators need TESSERA_ECP5 or TESSERA_XILINX7 to be defined");
`endif
    end
  end
`endif

  // Each ring has its own flip-flops: a gate could not follow the edges of them all.
  (* ASYNC_REG = "true" *) logic [Rings-1:0] caught_q, settled_q;
  always_ff @(posedge clk_i) {caught_q, settled_q} <= {taps, caught_q};
  assign levels_o = settled_q;
endmodule
