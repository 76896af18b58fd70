/* GIFT-128 on two Boolean shares with base instructions: the gates for rounds.inc, which has the
 * register map.
 *
 * Every nonlinear step adds a product to a third row and gives that row a fresh mask, so the four
 * rows keep independent masks, as the products require. */
#include "masked.inc"
.include "function.inc"
.include "xmask.inc"

#define SUM T_0
#define RANDOM T_1

/* z ^= x & y, or with `or, andn` z ^= x | y, in 11 instructions and one random word.
 *
 * Any two of the four partial products leak together. So each one overwrites a masked word and is
 * overwritten by a masked sum, and on an operand port it is next to one or to its own factor. Share
 * 1 is summed in RANDOM, because the next gate's first product, in SUM, may hold share 0 of z. */
.macro add_product first, cross, z0, z1, x0, x1, y0, y1
        rbgsamp RANDOM
        xor     \z1, \z1, RANDOM
        \first  SUM, \x0, \y0
        xor     \z0, \z0, RANDOM
        xor     SUM, \z0, SUM
        \cross  \z0, \y1, \x0
        xor     \z0, \z0, SUM
        and     RANDOM, \y1, \x1
        xor     RANDOM, RANDOM, \z1
        \cross  \z1, \x1, \y0
        xor     \z1, \z1, RANDOM
.endm

.macro add_and z0, z1, x0, x1, y0, y1, filler, arguments:vararg
        add_product and, and, \z0, \z1, \x0, \x1, \y0, \y1
        \filler \arguments
.endm

.macro add_or z0, z1, x0, x1, y0, y1, filler, arguments:vararg
        add_product or, andn, \z0, \z1, \x0, \x1, \y0, \y1
        \filler \arguments
.endm

.macro add_key a0, a1, j0, j1, b0, b1, k0, k1
        xor     \a0, \a0, \j0
        xor     \b0, \b0, \k0
        xor     \a1, \a1, \j1
        xor     \b1, \b1, \k1
.endm

.macro mix a0, a1, b0, b1, c0, c1, d0, d1
        xnor    \b0, \b0, \a0
        xnor    \c0, \c0, \b0
        xor     \b1, \b1, \a1
        xor     \c1, \c1, \b1
        add_and \a0, \a1, \d0, \d1, \c0, \c1
.endm

.macro unmix a0, a1, b0, b1, c0, c1, d0, d1
        add_and \a0, \a1, \d0, \d1, \c0, \c1
        xnor    \c0, \c0, \b0
        xnor    \b0, \b0, \a0
        xor     \c1, \c1, \b1
        xor     \b1, \b1, \a1
.endm

#include "rounds.inc"
