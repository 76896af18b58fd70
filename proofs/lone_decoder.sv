// The core's decoder, on a hart that runs alone and outside debug mode.
module lone_decoder
  import core_pkg::*;
#(
    parameter bit Second = 1
) (
    input  word_t    word_i,
    output decoded_t decoded_o,
    output word_t    immediate_o
);
  localparam config_pkg::config_t Config = '{
      Harts: 1,
      Xmask: 1,
      XmaskField: 1,
      Xmask2: Second,
      Xskiva: 1,
      Fused: 1,
      default: 0
  };

  decoder #(
      .Config(Config)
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
