// Types of the Xmask extension. docs/reference/instructions.md specifies the instructions.
package mask_pkg;
  typedef logic [31:0] share_t;

  // The random words of a cycle. The adder takes up to three, and the last is for what may run
  // beside it. Without Xmask2 nothing does, and the last word repeats the third.
  localparam int RandomWords = 4, LastWord = RandomWords - 1;
  typedef logic [2:0] word_count_t;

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
    logic [3:0] unzips;  // once to four times, the last two being zips
    logic [1:0] packs;   // the even bytes, or the odd ones
    logic affine;
    logic arith;
    logic bool_and;
    logic bool_add;
    logic field_mul;
    logic collect;  // no instruction, but the turn of a detached addition's result
    // Its options.
    logic invert_x;
    logic invert_y;
    logic invert_result;
    logic subtract;
    logic arith_remask;
    logic to_arith;
    logic xor_before;  // y, around the shift
    logic xor_after;
    logic halves;      // two additions, on the even bits and on the odd ones
    logic detached;    // the addition goes on after it has retired
    logic [3:1] squarings;  // of the first factor, one-hot
    shift_e shift_kind;
  } mask_op_t;

  // Byte i is (x^i)^2 modulo x^8 + x^4 + x^3 + x + 1: mask.f.sqr is mask.f.aff with this matrix.
  localparam logic [63:0] SquareMatrix = 64'h9aab6c1b_40100401;

  // These are wiring. Logic on shares stays out of functions, so that every value it computes has a
  // name that a leakage test can report.
  function automatic share_t rotated_left(share_t value, int distance);
    return (value << distance) | (value >> (32 - distance));
  endfunction

  function automatic share_t unzipped(share_t value, int times);
    for (int i = 0; i < 32; i++) unzipped[i] = value[i==31 ? 31 : (i<<times)%31];
  endfunction

  // Every byte filled with its own bit number `position`.
  function automatic share_t byte_fill(share_t value, int position);
    share_t filled = (value >> position) & 32'h01010101;
    filled |= filled << 1;
    filled |= filled << 2;
    return filled | (filled << 4);
  endfunction
endpackage
