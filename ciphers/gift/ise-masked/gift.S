/* GIFT-128 on two Boolean shares with Xmask: the gates for rounds.inc, which has the register map.
 *
 * The S-box is one chain, so each of its four late results is awaited by an unrelated instruction:
 * three loads and the complement. */
#include "masked.inc"
.include "function.inc"
.include "xmask.inc"

.macro add_and z, z1, x, x1, y, y1, filler, arguments:vararg
        mask.b.and T_0, \x, \y
        \filler \arguments
        mask.b.xor \z, \z, T_0
.endm

.macro add_or z, z1, x, x1, y, y1, filler, arguments:vararg
        mask.b.ior T_0, \x, \y
        \filler \arguments
        mask.b.xor \z, \z, T_0
.endm

.macro add_key a, a1, j, j1, b, b1, k, k1
        mask.b.xor \a, \a, \j
        mask.b.xor \b, \b, \k
.endm

.macro mix a, a1, b, b1, c, c1, d, d1
        mask.b.xor \b, \b, \a
        mask.b.xor \c, \c, \b
        add_and \a, \a1, \d, \d1, \c, \c1, not, \b, \b
.endm

.macro unmix a, a1, b, b1, c, c1, d, d1
        add_and \a, \a1, \d, \d1, \c, \c1, not, \b, \b
        mask.b.xor \c, \c, \b
        mask.b.xor \b, \b, \a
.endm

#include "rounds.inc"
