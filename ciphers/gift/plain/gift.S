/* GIFT-128 without masking: the gates for rounds.inc, which has the register map.
 *
 * There is no share 1, so the odd registers hold key words and nothing has to be saved. */
.include "function.inc"

#define T t3
#define K1 a3, zero
#define K2 a5, zero
#define K3 a7, zero
#define CONSTANT t2
#define END t4

.macro add_and z, z1, x, x1, y, y1, filler, arguments:vararg
        and     T, \x, \y
        xor     \z, \z, T
        \filler \arguments
.endm

.macro add_or z, z1, x, x1, y, y1, filler, arguments:vararg
        or      T, \x, \y
        xor     \z, \z, T
        \filler \arguments
.endm

.macro add_key a, a1, j, j1, b, b1, k, k1
        xor     \a, \a, \j
        xor     \b, \b, \k
.endm

.macro mix a, a1, b, b1, c, c1, d, d1
        xnor    \b, \b, \a
        xnor    \c, \c, \b
        add_and \a, \a1, \d, \d1, \c, \c1
.endm

.macro unmix a, a1, b, b1, c, c1, d, d1
        add_and \a, \a1, \d, \d1, \c, \c1
        xnor    \c, \c, \b
        xnor    \b, \b, \a
.endm

#include "rounds.inc"
