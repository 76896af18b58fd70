/* The functions of mode_cmac.h. After mode_cipher, `define_cmac aes` makes them of aes_expand and
 * aes_encrypt, for one or two shares and a block of 8 or 16 bytes. STREAM is the chaining value. */
#ifndef TESSERA_MODE_CMAC_INC
#define TESSERA_MODE_CMAC_INC
#include "mode_tags.inc"

#define SHORTEST_TAG 8

/* Multiplies one share of the subkey by x, in the field of its size. */
.macro double_subkey share
        .set .Lfirst, .Linput + \share * .Lstride
        lb      t2, .Lfirst(CONTEXT)
        srai    t2, t2, 7
        andi    t2, t2, (0x87 * (.Lblock / 16)) | (0x1b * (.Lblock % 16 / 8))
        .set .Lword, .Lblock
        .rept .Lblock / 4
        .set .Lword, .Lword - 4
        lw      t0, .Lfirst + .Lword(CONTEXT)
        rev8    t0, t0
        slli    t1, t0, 1
        xor     t1, t1, t2
        srli    t2, t0, 31
        rev8    t1, t1
        sw      t1, .Lfirst + .Lword(CONTEXT)
        .endr
        forget  t0, t1, t2
.endm

.macro add_subkey share
        block_words lw, (STREAM + \share * .Lstride), CONTEXT, SHARE_0
        block_words lw, (.Linput + \share * .Lstride), CONTEXT, PLAIN
        combine_words xor, SHARE_0, PLAIN
        block_words sw, (STREAM + \share * .Lstride), CONTEXT, SHARE_0
        forget  SHARE_0, PLAIN
.endm

.macro in_each_share step
        \step   0
        .if .Lshares > 1
        \step   1
        .endif
.endm

/* Leaves a context on the stack that has had the message. */
.macro cmac_on_stack cipher, message, length, key
        enter   32, ra, s1, s2, s3, s4
        move_stack -1
        mv      s1, \message
        mv      s2, \length
        mv      s3, a0
        mv      s4, a1
        mv      a1, \key
        mv      a0, sp
        jal     \cipher\()_cmac_init
        mv      a0, sp
        mv      a1, s1
        mv      a2, s2
        jal     \cipher\()_cmac_update
        mv      a0, sp
        mv      a1, s3
.endm

.macro define_cmac cipher
        define_rekey \cipher\()_cmac, \cipher
        define_pieces \cipher\()_cmac, crypts=0, absorbs=1, keyed=1
        define_compare \cipher\()_cmac

        begin_blocks \cipher\()_cmac, s4
1:      block_words lw, STREAM, CONTEXT, SHARE_0
        block_words lw, 0, IN, PLAIN
        combine_words xor, SHARE_0, PLAIN
        block_words sw, STREAM, CONTEXT, SHARE_0
        addi    IN, IN, .Lblock
        encrypt_within \cipher, STREAM, STREAM
        bne     IN, END, 1b
        forget  SHARE_0, PLAIN
        end_blocks s4

/* A padded block gets the subkey doubled twice. */
helper \cipher\()_cmac_finish
        enter   16, ra
        share_words .Linput, (.Lblock / 4), .Lstride
        forget  t1
        encrypt_within \cipher, .Linput, .Linput
        lw      a0, USED(CONTEXT)
        sltiu   a0, a0, .Lblock
1:      in_each_share double_subkey
        addi    a0, a0, -1
        bgez    a0, 1b
        in_each_share add_subkey
        pad_buffer 0x80
        absorb_buffer \cipher\()_cmac
        leave   16, ra

function \cipher\()_cmac_init
        enter   16, ra, CONTEXT, s1
        mv      CONTEXT, a0
        mv      s1, a1
        take_key s1
        jal     \cipher\()_cmac_rekey
        share_words STREAM, (.Lblock / 4), .Lstride
        forget  t1
        leave   16, ra, CONTEXT, s1
end_function \cipher\()_cmac_init

function \cipher\()_cmac_update
        require_started
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        mv      a3, a2
        mv      a2, a1
        li      a1, 0
        jal     \cipher\()_cmac_pieces
        forget  a1                      /* SEC: after a skip, it could pass for the received tag. */
        leave   16, ra, CONTEXT
end_function \cipher\()_cmac_update

function \cipher\()_cmac_final
        require_started
        enter   16, ra, CONTEXT, s1
        mv      CONTEXT, a0
        mv      s1, a1
        jal     \cipher\()_cmac_finish
        give_tag s1
        wipe_context
        leave   16, ra, CONTEXT, s1
end_function \cipher\()_cmac_final

function \cipher\()_cmac_verify
        require_started
        enter   32, ra, CONTEXT, s1, s2, s3, s4
        mv      CONTEXT, a0
        mv      s1, a1
        mv      s2, a2
        li      s3, -1
        li      s4, -1
        addi    t0, s2, -SHORTEST_TAG
        sltiu   t0, t0, .Lblock - SHORTEST_TAG + 1
        beqz    t0, 1f
        jal     \cipher\()_cmac_finish
        compare_twice \cipher\()_cmac, s1, s2, s3, s4
1:      wipe_context
        return_verdicts s3, s4, 32, CONTEXT, s1, s2, s3, s4
end_function \cipher\()_cmac_verify

function \cipher\()_cmac
        cmac_on_stack \cipher, a1, a2, a3
        jal     \cipher\()_cmac_final
        move_stack 1
        leave   32, ra, s1, s2, s3, s4
end_function \cipher\()_cmac

function \cipher\()_cmac_check
        cmac_on_stack \cipher, a2, a3, a4
        mv      a2, s4
        jal     \cipher\()_cmac_verify
        move_stack 1
        return_verdicts a0, a0, 32, s1, s2, s3, s4
end_function \cipher\()_cmac_check
.endm

#endif
