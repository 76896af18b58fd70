// Types of the Xskiva extension. docs/reference/instructions.md specifies the instructions.
package skiva_pkg;
  // What the unit does. All zero for any other instruction.
  typedef struct packed {
    // At most one of these is set.
    logic rotate;        // subrot
    logic replicate;     // redl, redh
    logic check;         // ftchk
    logic conjoin;       // andc
    logic differ;        // xorc, xnorc
    logic [1:0] interleave;    // tr2l, tr2h
    logic [1:0] deinterleave;  // invtr2l, invtr2h

    // Bit k stands for 2^k shares or copies, or for logic on fields of 4 * 2^k bits.
    logic [3:1] size;
    logic [2:0] field;  // what to replicate; bit 0 is set in redh
    logic       invert_input;
    logic       invert_result;
  } skiva_op_t;

  // The funct7 of suband
  typedef struct packed {
    logic invert_result;
    logic invert_b;
    logic invert_a;
    logic complementary;
    logic four_copies;
    logic two_copies;
    logic four_shares;
  } fused_op_t;

  // Bits 3 to 1 of that: one number of copies, and more than one if they are complementary
  function automatic logic is_layout(logic [2:0] copies);
    return copies inside {3'b000, 3'b001, 3'b010, 3'b101, 3'b110};
  endfunction

  // One share of every group of four bits
  typedef logic [7:0] column_t;
endpackage
