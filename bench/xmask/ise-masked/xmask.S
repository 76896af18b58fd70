/* void xmask_<name>(uint32_t *z, const uint32_t *x, const uint32_t *y)
 *
 * x is in a4 and a5, y in a6 and a7, and z in t3 and t4. A nop follows every base instruction that
 * moves a share, so a leak can come only from the instruction under test. */
.include "function.inc"
.include "xmask.inc"

#define DISTANCE 8

.macro load_pair even, odd, pointer
        lw      \even, 0(\pointer)
        nop
        lw      \odd, 4(\pointer)
        nop
.endm

.macro masked_x
        load_pair a4, a5, a1
.endm

.macro plain_x
        lw      a4, 0(a1)
        nop
.endm

.macro independent_y
        masked_x
        load_pair a6, a7, a2
.endm

.macro inverted_y
        masked_x
        not     a6, a4
        nop
        mv      a7, a5
        nop
.endm

.macro rotated_y
        masked_x
        rori    a6, a4, DISTANCE
        nop
        rori    a7, a5, DISTANCE
        nop
.endm

.macro plain_z
        nop
        sw      t3, 0(a0)
.endm

.macro masked_z
        plain_z
        nop
        sw      t4, 4(a0)
.endm

.macro alone name, load, store, instruction, operands:vararg
function xmask_\name
        \load
        \instruction t3, \operands
        \store
        ret
end_function xmask_\name
.endm

.macro binary group, name
        alone   \group\()_\name, independent_y, masked_z, mask.\group\().\name, a4, a6
        alone   \group\()_\name\()_same, masked_x, masked_z, mask.\group\().\name, a4, a4
        .ifnc \group, a
        alone   \group\()_\name\()_inverted, inverted_y, masked_z, mask.\group\().\name, a4, a6
        alone   \group\()_\name\()_rotated, rotated_y, masked_z, mask.\group\().\name, a4, a6
        .endif
.endm

        alone   b2a,      masked_x,      masked_z, mask.b2a,      a4
        alone   a2b,      masked_x,      masked_z, mask.a2b,      a4
        alone   b_mask,   plain_x,       masked_z, mask.b.mask,   a4
        alone   a_mask,   plain_x,       masked_z, mask.a.mask,   a4
        alone   b_unmask, masked_x,      plain_z,  mask.b.unmask, a4
        alone   a_unmask, masked_x,      plain_z,  mask.a.unmask, a4
        alone   b_remask, masked_x,      masked_z, mask.b.remask, a4
        alone   a_remask, masked_x,      masked_z, mask.a.remask, a4
        alone   b_not,    masked_x,      masked_z, mask.b.not,    a4
        alone   b_slli,   masked_x,      masked_z, mask.b.slli,   a4, DISTANCE
        alone   b_srli,   masked_x,      masked_z, mask.b.srli,   a4, DISTANCE
        alone   b_rori,   masked_x,      masked_z, mask.b.rori,   a4, DISTANCE
        alone   f_sqr,    masked_x,      masked_z, mask.f.sqr,    a4
        alone   f_aff,    independent_y, masked_z, mask.f.aff,    a4, a6
        binary  b, and
        binary  b, ior
        binary  b, xor
        binary  b, add
        binary  b, sub
        binary  a, add
        binary  a, sub
        binary  f, mul
