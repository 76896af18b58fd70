/* The software gadgets. */
#define SHARES 2
#include "../../frame.inc"
.include "arithmetic.inc"
.include "bytes.inc"

#define X a4, a5
#define Y a6, a7
#define Z t3, t4
#define FOUR t0, t1, t2, t5
#define SIX FOUR, t6, a1
#define NINE SIX, a2, a3, a6

.macro binary name, gadget, temporaries:vararg
        alone   \name, independent_y, masked_z, \gadget, Z, X, Y, \temporaries
        alone   \name\()_same, masked_x, masked_z, \gadget, Z, X, X, \temporaries
        alone   \name\()_shared, shared_y, masked_z, \gadget, Z, X, Y, \temporaries
.endm

        alone   b2a,      masked_x,      masked_z, b2a, Z, X, t0, t1, t2
        alone   a2b,      masked_x,      masked_z, a2b, Z, X, SIX
        alone   mask,     plain_x,       masked_z, b_mask, Z, a4
        alone   unmask,   masked_x,      plain_z,  b_unmask, t3, X
        alone   remask,   masked_x,      masked_z, b_remask, Z, X, t0
        alone   not,      masked_x,      masked_z, b_not, Z, X
        alone   xor,      independent_y, masked_z, b_xor, Z, X, Y
        alone   sll,      masked_x,      masked_z, b_slli, Z, X, DISTANCE
        alone   srl,      masked_x,      masked_z, b_srli, Z, X, DISTANCE
        alone   ror,      masked_x,      masked_z, b_rori, Z, X, DISTANCE
        alone   a_mask,   plain_x,       masked_z, a_mask, Z, a4
        alone   a_unmask, masked_x,      plain_z,  a_unmask, t3, X
        alone   a_remask, masked_x,      masked_z, a_remask, Z, X, t0
        alone   a_add,    independent_y, masked_z, a_add, Z, X, Y
        alone   a_sub,    independent_y, masked_z, a_sub, Z, X, Y
        alone   f_sqr,    masked_x,      masked_z, f_sqr, Z, X, t0, t1, t2
        alone   f_aff,    matrix_y,      masked_z, f_aff, Z, X, Y, t0, t1, t2
        binary  and, b_and, FOUR
        binary  ior, b_or, FOUR
        binary  add, b_add, SIX
        binary  sub, b_sub, SIX
        binary  f_mul, f_mul, NINE
