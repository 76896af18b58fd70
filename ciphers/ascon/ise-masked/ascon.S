/* Ascon on two Boolean shares with Xmask, or with Xmask2.
 *
 *   X0..X4      the state, in pairs (see pairs.inc)
 *   a0, a2, a4  temporary pairs; between rounds a4 and a5 hold the constant
 *   t0          the next constant's address */
#include "../pairs.inc"
#include "../round.inc"
.include "xmask.inc"

#define TAG_COMPARE tag_compare_ise

.macro complement registers:vararg
        .irp register, \registers
        mask.b.not \register, \register
        .endr
.endm

/* No product is used by the next instruction, where it would be late. */
#ifdef XMASK2
#define ROTATED_XOR , mask.b.rorxor, mask.b.rorxor
#define COMPLEMENTED X2

/* The complemented constant supplies the NOT that the last S-box owes to c. */
.macro substitute a, b, c, d, e
        before_chi mask.b.xor, \a, \b, \c, \d, \e
        mask.b.andn a2, \c, \b
        mask.b.andn a4, \e, \d
        mask.b.andn a0, \a, \e
        mask.b.xor \a, \a, a2
        mask.b.xor \c, \c, a4
        mask.b.andn a2, \b, \a
        mask.b.andn a4, \d, \c
        mask.b.xor \e, \e, a2
        mask.b.xor \b, \b, a4
        after_chi mask.b.xor, a0, \a, \b, \c, \d, \e
.endm

#else
#define ROTATED_XOR mask.b.rori, mask.b.xor, mask.b.xor
#define COMPLEMENTED X1, X3

/* Without AND-NOT, complemented words turn chi's products into ANDs and ORs, and leave one NOT. The
 * comments name what is complemented. The constant is too, which leaves c as it should be. */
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
#endif

        .section .text.ascon_rounds, "ax"
        .balign 4
        loop_entries
        next_constant
        complement COMPLEMENTED
1:      add_constant xor, a4, a5, X2
        each_half substitute, STATE
        next_constant
        diffuse ROTATED_XOR, a0, a2, STATE
        bnez    a4, 1b
        complement COMPLEMENTED
        ret

#include "../mode.inc"
