// The entropy source with a view of its samples, and a second set of health tests to feed by hand.
module entropy_unit (
    input logic clk_i,
    input logic rst_i,

    output logic        seed_valid_o,
    output logic [79:0] seed_o,
    output logic        failed_o,
    output logic        running_o,
    output logic        sampled_o,
    output logic        sample_o,

    input  logic valid_i,
    input  logic sample_i,
    output logic alarm_o
);
  entropy u_entropy (.*);
  entropy_health u_health (.*);

  assign running_o = u_entropy.u_rings.enable_i;
  assign sampled_o = u_entropy.sample_valid;
  assign sample_o  = u_entropy.sample_q;
endmodule
