/* Steps on the state of a context, which keeps that where others have their schedule. */
#include "mode_pieces.inc"
#include "words.inc"

#define SHARE_BYTES 40
#define WORD(number, share) (.Lschedule + 8 * (number) + SHARE_BYTES * (share))
#define TEMPORARIES LOW, HIGH, SPARE, a6, a7

.macro ascon_context rate
        mode_cipher ASCON_SHARES, \rate, 16, (SHARE_BYTES * ASCON_SHARES), 16
.endm

/* Adds the 8 bytes at `offset` from a0 to one share of a word. */
.macro add_word offset, number, share=0
        lw      a6, WORD(\number, \share)(CONTEXT)
        lw      a7, WORD(\number, \share) + 4(CONTEXT)
        absorb_word \offset, a6, a7
        sw      a6, WORD(\number, \share)(CONTEXT)
        sw      a7, WORD(\number, \share) + 4(CONTEXT)
.endm

/* Sets STREAM to `words` of the state, from the one with a `number` on. */
.macro take_words number, words
        mv      a1, CONTEXT
        .set .Lshare, 0
        .rept .Lshares
        .set .Lword, 0
        .rept \words
        lw      a6, WORD(\number + .Lword, .Lshare)(CONTEXT)
        lw      a7, WORD(\number + .Lword, .Lshare) + 4(CONTEXT)
        squeeze_word (STREAM+.Lstride*.Lshare+8*.Lword), a6, a7, 0
        .set .Lword, .Lword + 1
        .endr
        forget  TEMPORARIES
        .set .Lshare, .Lshare + 1
        .endr
.endm

/* The state becomes an initial value and zeros, with fresh masks. */
.macro start_state initial
        share_words .Lschedule, 10, SHARE_BYTES
        li      t0, \initial & 0xffffffff
        li      t1, \initial >> 32
        sw      t0, .Linput(CONTEXT)
        sw      t1, .Linput + 4(CONTEXT)
        mv      a0, CONTEXT
        add_word .Linput, 0
        forget  TEMPORARIES
.endm

.macro permute_state
        addi    a0, CONTEXT, .Lschedule
        mv      a1, a0
        jal     ascon_permute
.endm
