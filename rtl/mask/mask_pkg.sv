// Types of the Xmask extension. docs/reference/instructions.md specifies the instructions.
package mask_pkg;
  typedef logic [31:0] share_t;

  // Random words that the generator delivers in every cycle.
  localparam int RandomWords = 3;

  typedef enum logic [1:0] {
    ShiftLeft   = 2'd0,
    ShiftRight  = 2'd1,
    RotateRight = 2'd2
  } shift_e;

  // One operation of the masked ALU. All zero when the ALU is idle.
  typedef struct packed {
    // The unit: at most one is set.
    logic bool_xor;
    logic shift;
    logic affine;
    logic arith;
    logic bool_and;
    logic bool_add;
    logic field_mul;
    // Its options.
    logic invert_x;
    logic invert_y;
    logic invert_result;
    logic subtract;
    logic arith_remask;
    logic to_arith;
    shift_e shift_kind;
  } mask_op_t;

  // Byte i is (x^i)^2 modulo x^8 + x^4 + x^3 + x + 1: mask.f.sqr is mask.f.aff with this matrix.
  localparam logic [63:0] SquareMatrix = 64'h9aab6c1b_40100401;

  // These are wiring. Logic on shares stays out of functions, so that every value it computes has a
  // name that a leakage test can report.
  function automatic share_t rotated_left(share_t value, int distance);
    return (value << distance) | (value >> (32 - distance));
  endfunction

  // Every byte filled with its own bit number `position`.
  function automatic share_t byte_fill(share_t value, int position);
    share_t filled = (value >> position) & 32'h01010101;
    filled |= filled << 1;
    filled |= filled << 2;
    return filled | (filled << 4);
  endfunction
endpackage
