/* Ascon on two Boolean shares with Xmask.
 *
 *   X0..X4      the state, in pairs (see pairs.inc)
 *   a0, a2, a4  temporary pairs; between rounds a4 and a5 hold the constant
 *   t0          the next constant's address
 *
 * Xmask has no AND-NOT. Words 1 and 3 are therefore kept complemented during the rounds, which
 * turns chi's products into ANDs and ORs and leaves one NOT in the S-box. */
#include "../pairs.inc"
#include "../round.inc"
.include "xmask.inc"

#define TAG_COMPARE tag_compare_ise

.macro complement registers:vararg
        .irp register, \registers
        mask.b.not \register, \register
        .endr
.endm

/* The comments name what is complemented. The constant is too, which leaves c as it should be.
 * No product is used by the next instruction, where it would be late. */
.macro substitute a, b, c, d, e
        before_chi mask.b.xor, \a, \b, \c, \d, \e
        complement \d                   /* b, e */
        mask.b.and a2, \b, \c
        mask.b.ior a4, \d, \e
        mask.b.and a0, \e, \a
        mask.b.xor \a, \a, a2
        mask.b.xor \c, \c, a4           /* b, c, e */
        mask.b.ior a2, \a, \b
        mask.b.and a4, \c, \d
        mask.b.xor \e, \e, a2           /* b, c: the S-box wants c so */
        mask.b.xor \b, \b, a4
        after_chi mask.b.xor, a0, \a, \b, \c, \d, \e
.endm

        .section .text.ascon_rounds, "ax"
        .balign 4
        loop_entries
        next_constant
        complement X1, X3
1:      add_constant xor, a4, a5, X2
        each_half substitute, STATE
        next_constant
        diffuse mask.b.rori, mask.b.xor, mask.b.xor, a0, a2, STATE
        bnez    a4, 1b
        complement X1, X3
        ret

#include "../mode.inc"
