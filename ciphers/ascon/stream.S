/* Ascon-AEAD128 in pieces, for every variant. STREAM is a copy of the rate. */
#include "mode_aead.inc"
#include "state.inc"

ascon_context 16

/* Adds the key to the word with a number, and to the next. */
.macro add_key number
        mv      a0, CONTEXT
        .set .Lshare, 0
        .rept .Lshares
        add_word (.Lkey+16*.Lshare), \number, .Lshare
        add_word (.Lkey+16*.Lshare+8), (\number + 1), .Lshare
        forget  TEMPORARIES
        .set .Lshare, .Lshare + 1
        .endr
.endm

.macro add_buffer number
        mv      a0, CONTEXT
        add_word BUFFER, \number
        add_word (BUFFER + 8), (\number + 1)
        forget  TEMPORARIES
.endm

helper ascon_aead_blocks
        enter   16, ra
        addi    a0, CONTEXT, .Lschedule
        lw      a4, OPENING(CONTEXT)
        jal     ascon_blocks
        take_words 0, 2
        leave   16, ra

helper ascon_aead_start
        enter   16, ra, s1, s2
        mv      s1, a1
        mv      s2, a2
        refresh_key CONTEXT, .Lkey
        start_state 0x00001000808c0001
        add_key 1
        add_buffer 3
        permute_state
        add_key 3
        take_words 0, 2
        beqz    s2, 1f
        li      a1, 0
        mv      a2, s1
        mv      a3, s2
        jal     ascon_aead_pieces
        flush_buffer ascon_aead
        pad_buffer 1
        absorb_buffer ascon_aead
1:      lw      a6, WORD(4, 0) + 4(CONTEXT)
        li      t0, 0x80000000
        xor     a6, a6, t0
        sw      a6, WORD(4, 0) + 4(CONTEXT)
        forget  a6
        leave   16, ra, s1, s2

helper ascon_aead_finish
        enter   16, ra
        flush_buffer ascon_aead
        pad_buffer 1
        add_buffer 0
        refresh_key CONTEXT, .Lkey
        add_key 2
        permute_state
        add_key 3
        take_words 3, 2
        leave   16, ra

define_aead ascon, keyed=0
