/* Sparx with the software adder, which adds both branches at once. */
#include "words.inc"
.include "adder.inc"

#define SCRATCH s6, s7, s8, s9

.macro set_up
.endm

.macro add32 words:vararg
        b_add   \words, W, SCRATCH
.endm

.macro add16 words:vararg
        b_add16 \words, W, SCRATCH
.endm

.macro sub16
        b_sub16 U, U, V, W, SCRATCH
.endm

#include "sparx.inc"
