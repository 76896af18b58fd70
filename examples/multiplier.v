// A shift-and-add multiplier of variable precision, after the parallel synchronous programs of
// Skiva-V. It multiplies the low `precision` bits of two secret operands, up to all 16.
//
//   tessera compile examples/multiplier.v --set precision=8
//
// `precision` decides the number of cycles, so it is fixed at compile time. The adder then
// shrinks too, and the number of ANDs grows with the square of the precision.
module multiplier (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [31:0] product,
    (* secret *) input wire [15:0] a,
    (* secret *) input wire [15:0] b,
    (* public *) input wire [4:0] precision
);
  wire [ 4:0] bits = precision > 16 ? 16 : precision;
  wire [15:0] used = ~(16'hffff << bits);

  // Each cycle shifts a bit of b out of `low`, and a finished bit of the product into it.
  reg  [ 4:0] cycles = 1;
  reg  [31:0] held;
  wire [15:0] high, low;
  assign {high, low} = rst ? {16'b0, b} : held;

  wire [16:0] sum = {1'b0, high & used} + {1'b0, a & used & {16{low[0]}}};
  wire [31:0] next = {sum, low[15:1]};

  always @(posedge clk) begin
    held   <= next;
    cycles <= cycles + 1;
  end
  assign done = cycles >= bits;
  assign product = next >> 16 - bits;
endmodule
