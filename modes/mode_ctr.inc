/* The functions of mode_ctr.h. After mode_cipher, `define_ctr aes` makes them of aes_expand and
 * aes_encrypt, for one or two shares and a block of 8 or 16 bytes. */
#ifndef TESSERA_MODE_CTR_INC
#define TESSERA_MODE_CTR_INC
#include "mode_pieces.inc"

#define LOW s4                          /* the last word of the counter, as a number */
#define LOW_MASK s5

/* Adds one to the big-endian number in the first `bytes` of BUFFER. */
.macro count_up bytes
        .set .Lword, \bytes
        .rept (\bytes) / 4
        .set .Lword, .Lword - 4
        lw      t0, BUFFER + .Lword(CONTEXT)
        rev8    t0, t0
        addi    t0, t0, 1
        rev8    t0, t0
        sw      t0, BUFFER + .Lword(CONTEXT)
        bnez    t0, .Lcounted\@
        .endr
.Lcounted\@:
.endm

/* The counter is public, but software gadgets need masked operands. */
.macro share_counter
        share_words .Linput, (.Lblock / 4), .Lstride, BUFFER
        mv      LOW_MASK, t1
.endm

.macro define_ctr cipher
        define_rekey \cipher\()_ctr, \cipher
        .set .Llast, .Lblock - 4

        begin_blocks \cipher\()_ctr, LOW, LOW_MASK
        lw      LOW, BUFFER + .Llast(CONTEXT)
        share_counter
        rev8    LOW, LOW
        bnez    OUT, 1f
        mv      END, IN
        j       2f
1:      block_words lw, STREAM, CONTEXT, SHARE_0
        .if .Lshares > 1
        block_words lw, (STREAM + .Lstride), CONTEXT, SHARE_1
        .endif
        block_words lw, 0, IN, PLAIN
        .if .Lshares > 1
        combine_words b_publish, SHARE_0, SHARE_1
        .endif
        combine_words xor, PLAIN, SHARE_0
        block_words sw, 0, OUT, PLAIN
        addi    IN, IN, .Lblock
        addi    OUT, OUT, .Lblock
2:      encrypt_within \cipher, STREAM, .Linput
        addi    LOW, LOW, 1
        beqz    LOW, 4f
        rev8    t0, LOW
        .if .Lshares > 1
        xor     t0, t0, LOW_MASK
        .endif
        sw      t0, .Linput + .Llast(CONTEXT)
3:      bne     IN, END, 1b
        rev8    t0, LOW
        sw      t0, BUFFER + .Llast(CONTEXT)
        forget  SHARE_0, PLAIN
        forget_shares SHARE_1
        end_blocks LOW, LOW_MASK
4:      sw      zero, BUFFER + .Llast(CONTEXT)
        count_up .Llast
        share_counter
        j       3b

        define_ctr_functions \cipher, .Lblock
.endm

/* All but <cipher>_ctr_rekey and <cipher>_ctr_blocks */
.macro define_ctr_functions cipher, counter_bytes
        define_pieces \cipher\()_ctr, crypts=1, absorbs=0, keyed=1

function \cipher\()_ctr_init
        enter   16, ra, CONTEXT, s1
        mv      CONTEXT, a0
        mv      s1, a1
        fill_buffer a2, \counter_bytes
        take_key s1
        li      t0, .Lblock
        sw      t0, USED(CONTEXT)
        li      a0, 0
        leave   16, ra, CONTEXT, s1
end_function \cipher\()_ctr_init

function \cipher\()_ctr_update
        require_started
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        jal     \cipher\()_ctr_pieces
        .if .Lfallible
        beqz    a0, 1f
        wipe_context
        li      a0, -1
        .endif
1:      leave   16, ra, CONTEXT
end_function \cipher\()_ctr_update

function \cipher\()_ctr_final
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        wipe_context
        leave   16, ra, CONTEXT
end_function \cipher\()_ctr_final

function \cipher\()_ctr
        enter   16, ra, s1, s2, s3
        move_stack -1
        mv      s1, a0
        mv      s2, a1
        mv      s3, a2
        mv      a0, sp
        mv      a1, a4
        mv      a2, a3
        jal     \cipher\()_ctr_init
        mv      a0, sp
        mv      a1, s1
        mv      a2, s2
        mv      a3, s3
        jal     \cipher\()_ctr_update
        mv      s1, a0
        mv      a0, sp
        jal     \cipher\()_ctr_final
        mv      a0, s1
        move_stack 1
        leave   16, ra, s1, s2, s3
end_function \cipher\()_ctr
.endm

#endif
