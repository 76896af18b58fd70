/* The gadgets as Xmask instructions. */
#define SHARES 2
#include "../../frame.inc"

#define X a4
#define Y a6
#define Z t3

.macro binary name, gadget
        alone   \name, independent_y, masked_z, \gadget, Z, X, Y
        alone   \name\()_same, masked_x, masked_z, \gadget, Z, X, X
        alone   \name\()_shared, shared_y, masked_z, \gadget, Z, X, Y
.endm

        alone   b2a,      masked_x,      masked_z, mask.b2a, Z, X
        alone   a2b,      masked_x,      masked_z, mask.a2b, Z, X
        alone   mask,     plain_x,       masked_z, mask.b.mask, Z, X
        alone   unmask,   masked_x,      plain_z,  mask.b.unmask, Z, X
        alone   remask,   masked_x,      masked_z, mask.b.remask, Z, X
        alone   not,      masked_x,      masked_z, mask.b.not, Z, X
        alone   xor,      independent_y, masked_z, mask.b.xor, Z, X, Y
        alone   sll,      masked_x,      masked_z, mask.b.slli, Z, X, DISTANCE
        alone   srl,      masked_x,      masked_z, mask.b.srli, Z, X, DISTANCE
        alone   ror,      masked_x,      masked_z, mask.b.rori, Z, X, DISTANCE
        alone   a_mask,   plain_x,       masked_z, mask.a.mask, Z, X
        alone   a_unmask, masked_x,      plain_z,  mask.a.unmask, Z, X
        alone   a_remask, masked_x,      masked_z, mask.a.remask, Z, X
        alone   a_add,    independent_y, masked_z, mask.a.add, Z, X, Y
        alone   a_sub,    independent_y, masked_z, mask.a.sub, Z, X, Y
        alone   f_sqr,    masked_x,      masked_z, mask.f.sqr, Z, X
        alone   f_aff,    matrix_y,      masked_z, mask.f.aff, Z, X, Y
        binary  and, mask.b.and
        binary  ior, mask.b.ior
        binary  add, mask.b.add
        binary  sub, mask.b.sub
        binary  f_mul, mask.f.mul
