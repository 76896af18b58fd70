/* void word_<name>(uint32_t *z, const uint32_t *x, const uint32_t *y)
 *
 * Loads and stores around one operation on words; tessera.firmware.word_operations describes them to the tools. x is
 * in a4 and a5, y in a6 and a7, and z in t3 and t4. A nop follows every instruction that moves a
 * share, so a leak can come only from the operation. Define SHARES before including this. */
.include "function.inc"
.include "xmask.inc"

#define DISTANCE 8

.macro spaced op, operands:vararg
        \op     \operands
        nop
.endm

.macro for_share_1 op, operands:vararg
        .if SHARES == 2
        spaced  \op, \operands
        .endif
.endm

.macro plain_x
        spaced  lw, a4, 0(a1)
.endm

.macro masked_x
        plain_x
        for_share_1 lw, a5, 4(a1)
.endm

.macro independent_y
        masked_x
        spaced  lw, a6, 0(a2)
        for_share_1 lw, a7, 4(a2)
.endm

.macro matrix_y
        masked_x
        spaced  lw, a6, 0(a2)
        spaced  lw, a7, 4(a2)
.endm

.macro inverted_y
        masked_x
        spaced  not, a6, a4
        for_share_1 mv, a7, a5
.endm

.macro rotated_y
        masked_x
        spaced  rori, a6, a4, DISTANCE
        for_share_1 rori, a7, a5, DISTANCE
.endm

.macro shared_y
        independent_y
        for_share_1 xor, a6, a6, a5
        for_share_1 xor, a6, a6, a7
        for_share_1 mv, a7, a5
.endm

.macro plain_z
        nop
        spaced  sw, t3, 0(a0)
.endm

.macro masked_z
        plain_z
        for_share_1 sw, t4, 4(a0)
.endm

/* Defines word_<name>, and word_<name>_overhead, which lacks the gadget. */
.macro alone name, load, store, gadget, operands:vararg
function word_\name
        \load
        \gadget \operands
        \store
        ret
end_function word_\name
function word_\name\()_overhead
        \load
        \store
        ret
end_function word_\name\()_overhead
.endm
