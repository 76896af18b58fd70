/* Sparx with Xmask. An addition of halves leaves out their top bits, so no carry crosses. */
#define WITH_XMASK
#include "words.inc"
.include "xmask.inc"

#define LOW s6 /* the public sharing (LOW, 0) */
#define SCRATCH s6, s7

.macro set_up
        li      LOW, 0x7fff7fff
        li      s7, 0
.endm

.macro add32 z, z1, x, x1, y, y1
        mask.b.add \z, \x, \y
.endm

/* The two andn fill the cycles in which a late result is awaited. */
.macro add16 z, z1, x, x1, y, y1
        mask.b.xor t5, \x, \y
        mask.b.and t1, \x, LOW
        mask.b.and t3, \y, LOW
        andn    t5, t5, LOW
        mask.b.add \z, t1, t3
        andn    t6, t6, LOW
        mask.b.xor \z, \z, t5
.endm

.macro sub16
        mask.b.not t1, t1
        add16   U, U, V
        mask.b.not t1, t1
.endm

#include "sparx.inc"
