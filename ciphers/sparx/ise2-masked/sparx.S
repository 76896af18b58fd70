/* Sparx with Xmask2, which adds the two branches as they lie in a word, bit by bit in turn. */
#define WITH_XMASK
#define XMASK2
#include "words.inc"
.include "xmask.inc"

.macro set_up
.endm

.macro add32 z, z1, x, x1, y, y1
        mask.b.add \z, \x, \y
.endm

.macro add16 z, z1, x, x1, y, y1
        mask.b.zip t1, \x, 1
        mask.b.zip t3, \y, 1
        mask.b.add2 \z, t1, t3
        mask.b.unzip \z, \z, 1
.endm

/* Within a step, the next round's keys arrive while the adder works. */
.macro round offset
        .if \offset == 0
        shares  load_keys 0
        .endif
        mask.b.xorror a4, a4, t1, 14
        mask.b.xor a6, a6, t3
        mask.b.add2 a4, a4, a6
        .if \offset < 16
        shares  load_keys (\offset + 8)
        .endif
        mask.b.rorxor a6, a6, a4, 28
.endm

.macro inverse_round offset
        mask.b.xorror a6, a6, a4, 4
        mask.b.sub2 a4, a4, a6
        shares  load_keys \offset
        mask.b.rorxor a4, a4, t1, 18
        mask.b.xor a6, a6, t3
.endm

#include "sparx.inc"
