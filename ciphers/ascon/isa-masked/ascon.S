/* Ascon on two Boolean shares, with base instructions and rbgsamp.
 *
 *   X0..X4  the state, in pairs (see pairs.inc)
 *   a0, a2  temporaries of share 0 in the linear layer; a1, a3 those of share 1
 *   a4, a5  a sharing of zero in chi; between rounds, the constant
 *   t0      the next constant's address
 *
 * Linear steps do all of share 0 and then all of share 1, which keeps them apart. Chi is five
 * Toffoli gates, as in Daemen et al., "Protecting against Statistical Ineffective Fault Attacks".
 * Each gate permutes the shares, so the words stay independently masked if they start so, and the
 * S-box needs only one random word. */
#include "../pairs.inc"
#include "../round.inc"
.include "xmask.inc"

#define TAG_COMPARE tag_compare_isa

/* z ^= ~x & y. Every partial sum carries z's mask, and a product only ever overwrites such a sum.
 * A product enters its XOR on the port of the factor that the next AND keeps, so it never meets the
 * other share of a factor. The next gate must not read z, nor have x as its y. */
.macro toffoli z0, z1, x0, x1, y0, y1
        andn    a0, \y0, \x0
        xor     a0, \z0, a0
        andn    \z0, \y1, \x0
        xor     \z0, \z0, a0
        and     a0, \y1, \x1
        xor     a0, \z1, a0
        and     \z1, \y0, \x1
        xor     \z1, \z1, a0
.endm

.macro substitute a0, b0, c0, d0, e0, a1, b1, c1, d1, e1
        rbgsamp a4
        before_chi xor, \a0, \b0, \c0, \d0, \e0
        before_chi xor, \a1, \b1, \c1, \d1, \e1
        mv      a5, a4
        toffoli a4, a5, \e0, \e1, \a0, \a1
        toffoli \a0, \a1, \b0, \b1, \c0, \c1
        toffoli \c0, \c1, \d0, \d1, \e0, \e1
        toffoli \e0, \e1, \a0, \a1, \b0, \b1
        toffoli \b0, \b1, \c0, \c1, \d0, \d1
        li      a0, 0
        after_chi xor, a4, \a0, \b0, \c0, \d0, \e0
        after_chi xor, a5, \a1, \b1, \c1, \d1, \e1
.endm

/* e and o are the even and odd halves of share 0; f and p those of share 1. */
.macro substitute_halves e0, o0, e1, o1, e2, o2, e3, o3, e4, o4, f0, p0, f1, p1, f2, p2, f3, p3, f4, p4
        substitute \e0, \e1, \e2, \e3, \e4, \f0, \f1, \f2, \f3, \f4
        substitute \o0, \o1, \o2, \o3, \o4, \p0, \p1, \p2, \p3, \p4
.endm

        .section .text.ascon_rounds, "ax"
        .balign 4
        loop_entries
        next_constant
1:      add_constant xnor, a4, a5, X2
        substitute_halves STATE, STATE_1
        next_constant
        diffuse rori, xor, xnor, a0, a2, STATE
        diffuse rori, xor, xor, a1, a3, STATE_1
        bnez    a4, 1b
        ret

#include "../mode.inc"
