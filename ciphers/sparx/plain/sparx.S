/* Sparx without masks. An addition of halves leaves out their top bits, so no carry crosses. */
#include "words.inc"

#define LOW s6
#define SCRATCH LOW

.macro set_up
        li      LOW, 0x7fff7fff
.endm

.macro add32 z, z1, x, x1, y, y1
        add     \z, \x, \y
.endm

.macro add16 z, z1, x, x1, y, y1
        xor     t5, \x, \y
        and     t1, \x, LOW
        and     t3, \y, LOW
        andn    t5, t5, LOW
        add     \z, t1, t3
        xor     \z, \z, t5
.endm

.macro sub16
        not     t1, t1
        add16   U, U, V
        not     t1, t1
.endm

#include "sparx.inc"
