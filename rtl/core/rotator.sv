// Rotates right by a distance, or shifts by dropping the bits that wrapped round.
module rotator (
    input  logic [31:0] value_i,
    input  logic [ 4:0] distance_i,
    input  logic        left_i,
    input  logic        wrap_i,
    input  logic        fill_i,
    output logic [31:0] result_o
);
  logic [4:0] right;
  logic [31:0] rotated, kept;

  assign right = left_i ? -distance_i : distance_i;
  assign rotated = 32'({value_i, value_i} >> right);
  assign kept = wrap_i ? '1 : left_i ? 32'hffff_ffff << distance_i : 32'hffff_ffff >> distance_i;
  assign result_o = (rotated & kept) | (~kept & {32{fill_i}});
endmodule
