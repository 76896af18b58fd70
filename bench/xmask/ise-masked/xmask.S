/* Each Xmask instruction alone. */
#define SHARES 2
#include "../../frame.inc"

.macro binary group, name
        alone   \group\()_\name, independent_y, masked_z, mask.\group\().\name, t3, a4, a6
        alone   \group\()_\name\()_same, masked_x, masked_z, mask.\group\().\name, t3, a4, a4
        .ifnc \group, a
        alone   \group\()_\name\()_inverted, inverted_y, masked_z, mask.\group\().\name, t3, a4, a6
        alone   \group\()_\name\()_rotated, rotated_y, masked_z, mask.\group\().\name, t3, a4, a6
        .endif
.endm

        alone   b2a,      masked_x,      masked_z, mask.b2a,      t3, a4
        alone   a2b,      masked_x,      masked_z, mask.a2b,      t3, a4
        alone   b_mask,   plain_x,       masked_z, mask.b.mask,   t3, a4
        alone   a_mask,   plain_x,       masked_z, mask.a.mask,   t3, a4
        alone   b_unmask, masked_x,      plain_z,  mask.b.unmask, t3, a4
        alone   a_unmask, masked_x,      plain_z,  mask.a.unmask, t3, a4
        alone   b_remask, masked_x,      masked_z, mask.b.remask, t3, a4
        alone   a_remask, masked_x,      masked_z, mask.a.remask, t3, a4
        alone   b_not,    masked_x,      masked_z, mask.b.not,    t3, a4
        alone   b_slli,   masked_x,      masked_z, mask.b.slli,   t3, a4, DISTANCE
        alone   b_srli,   masked_x,      masked_z, mask.b.srli,   t3, a4, DISTANCE
        alone   b_rori,   masked_x,      masked_z, mask.b.rori,   t3, a4, DISTANCE
        alone   f_sqr,    masked_x,      masked_z, mask.f.sqr,    t3, a4
        alone   f_aff,    independent_y, masked_z, mask.f.aff,    t3, a4, a6
        binary  b, and
        binary  b, ior
        binary  b, xor
        binary  b, add
        binary  b, sub
        binary  a, add
        binary  a, sub
        binary  f, mul
