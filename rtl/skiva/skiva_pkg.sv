// Types of the Xskiva extension. docs/instructions.md specifies the instructions.
package skiva_pkg;
  // What the unit does. All zero for any other instruction.
  typedef struct packed {
    // At most one of these is set.
    logic rotate;        // subrot
    logic replicate;     // redl, redh
    logic check;         // ftchk
    logic conjoin;       // andc
    logic differ;        // xorc, xnorc
    logic interleave;    // tr2l, tr2h
    logic deinterleave;  // invtr2l, invtr2h

    // Bit k stands for 2^k shares or copies, or for logic on fields of 4 * 2^k bits.
    logic [3:1] size;
    logic [2:0] field;  // what to replicate; bit 0 is set in every "h" form
    logic       invert_input;
    logic       invert_result;
  } skiva_op_t;
endpackage
