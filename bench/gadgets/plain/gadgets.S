/* The gadgets on one share. Masking and converting are copies here. */
#define SHARES 1
#include "../../frame.inc"
.include "bytes.inc"

#define X a4
#define Y a6
#define Z t3

.macro plain_map map:vararg
        li      t2, .Llow_bits
        linear_word Z, X, t0, t1, t2, \map
.endm

.macro plain_product z, x, y
        product_constants t0, t1, t2
        mv      t5, \x
        li      \z, 0
        add_product \z, t5, t6, t0, t1, t2, \y, a3
.endm

.macro binary name, gadget
        alone   \name, independent_y, masked_z, \gadget, Z, X, Y
        alone   \name\()_same, masked_x, masked_z, \gadget, Z, X, X
        alone   \name\()_shared, shared_y, masked_z, \gadget, Z, X, Y
.endm

        alone   b2a,      masked_x,      masked_z, mv, Z, X
        alone   a2b,      masked_x,      masked_z, mv, Z, X
        alone   mask,     plain_x,       masked_z, mv, Z, X
        alone   unmask,   masked_x,      plain_z,  mv, Z, X
        alone   remask,   masked_x,      masked_z, mv, Z, X
        alone   not,      masked_x,      masked_z, not, Z, X
        alone   xor,      independent_y, masked_z, xor, Z, X, Y
        alone   sll,      masked_x,      masked_z, slli, Z, X, DISTANCE
        alone   srl,      masked_x,      masked_z, srli, Z, X, DISTANCE
        alone   ror,      masked_x,      masked_z, rori, Z, X, DISTANCE
        alone   a_mask,   plain_x,       masked_z, mv, Z, X
        alone   a_unmask, masked_x,      plain_z,  mv, Z, X
        alone   a_remask, masked_x,      masked_z, mv, Z, X
        alone   a_add,    independent_y, masked_z, add, Z, X, Y
        alone   a_sub,    independent_y, masked_z, sub, Z, X, Y
        alone   f_sqr,    masked_x,      masked_z, plain_map, square_image
        alone   f_aff,    matrix_y,      masked_z, plain_map, matrix_image, a6, a7
        binary  and, and
        binary  ior, or
        binary  add, add
        binary  sub, sub
        binary  f_mul, plain_product
