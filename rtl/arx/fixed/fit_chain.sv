// Brings a design's ports to two pins, so that it can be placed and routed alone.
//
// Every input comes from a flip-flop and every output goes to one, so all its paths are timed.
// Synthesis cannot see through this module, and so can trim nothing from the design; and the
// cells in here can be left out of the count.
(* keep_hierarchy *)
module fit_chain #(
    parameter int Inputs  = 2,  // of the design
    parameter int Outputs = 1   // no more than the inputs
) (
    input  logic clk_i,
    input  logic pin_i,
    output logic pin_o,

    output logic [ Inputs-1:0] inputs_o,
    input  logic [Outputs-1:0] outputs_i
);
  always_ff @(posedge clk_i) {pin_o, inputs_o} <= {inputs_o, pin_i} ^ (Inputs + 1)'(outputs_i);
endmodule
