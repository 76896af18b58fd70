// A row of two-way multiplexers. Synthesis leaves it whole, at one LUT a bit: merged with its
// neighbours into wide LUTs, it would double the size of the ARX element.
(* keep_hierarchy *)
module arx_mux
  import arx_pkg::*;
(
    input  data_t select_i,
    input  data_t zero_i,
    input  data_t one_i,
    output data_t data_o
);
  assign data_o = select_i & one_i | ~select_i & zero_i;
endmodule
