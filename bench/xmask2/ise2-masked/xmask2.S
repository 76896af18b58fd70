/* Each Xmask2 instruction alone, and then with others beside the adder. */
#define SHARES 2
#include "../../frame.inc"

.macro on_x name, y, number
        .ifb \number
        mask.\name t3, a4, \y
        .else
        mask.\name t3, a4, \y, \number
        .endif
.endm

.macro binary group, name, n
        alone   \group\()_\name, independent_y, masked_z, on_x, \group\().\name, a6, \n
        alone   \group\()_\name\()_same, masked_x, masked_z, on_x, \group\().\name, a4, \n
        alone   \group\()_\name\()_inverted, inverted_y, masked_z, on_x, \group\().\name, a6, \n
        alone   \group\()_\name\()_rotated, rotated_y, masked_z, on_x, \group\().\name, a6, \n
.endm

/* The same shares pass through the other units in every step of the addition. */
.macro beside
        mask.b.add t1, a4, a6
        mask.b.xorror t3, a4, a6, DISTANCE
        rbgsamp t0
        mask.b.xor t3, t3, a4
        mask.b.xor t3, t3, t1
.endm

/* A division holds the pipeline, so the difference waits in the adder. */
.macro overdue
        mask.b.sub t3, a4, a6
        divu    t0, a0, a1
.endm

        binary  b, rorxor, DISTANCE
        binary  b, xorror, DISTANCE
        binary  f, sqrmul, 1
        .irp name, andn, add2, sub2, packe, packo
        binary  b, \name
        .endr
        alone   b_unzip, masked_x,      masked_z, mask.b.unzip, t3, a4, 2
        alone   b_zip,   masked_x,      masked_z, mask.b.zip,   t3, a4, 2
        alone   beside,  independent_y, masked_z, beside
        alone   overdue, independent_y, masked_z, overdue
