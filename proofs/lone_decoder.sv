// The core's decoder, on a hart that runs alone and outside debug mode.
module lone_decoder
  import core_pkg::*;
(
    input  word_t    word_i,
    output decoded_t decoded_o,
    output word_t    immediate_o
);
  decoder #(
      .Fused(1)
  ) u_decoder (
      .instruction_i(word_i),
      .fault_i      (1'b0),
      .predicted_i  (1'b0),
      .debug_mode_i (1'b0),
      .group_i      ('0),
      .decoded_o,
      .immediate_o
  );
endmodule
