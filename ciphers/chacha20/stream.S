/* The stream of every variant: chacha20_block into the frame, then an XOR for each share.
 *
 *   LENGTH  from one share to the next      TEXT_A, TEXT_B, PAD_A, PAD_B  data
 *   stream.inc has the others
 *
 * One share of a block is finished before the other starts, with the data registers cleared in
 * between, so the shares meet neither there nor on a bus. */
#include "stream.inc"
.include "function.inc"
.set .Lshares, CHACHA20_SHARES

/* The SIMD variants come here only for short messages; see batches.inc. */
#ifdef CHACHA20_HARTS
#define chacha20_stream chacha20_stream_by_blocks
#endif

#define LENGTH s3
#define END a3
#define TEXT_A a4
#define TEXT_B a5
#define PAD_A a6
#define PAD_B a7

#define SAVED ra, s0, s1, s2, s3
#define COUNTER_SLOT 20(sp)
#define NONCE_SLOT 24(sp)
#define KEY_SLOT 28(sp)
#define KEYSTREAM 32
#define FRAME (KEYSTREAM + 64 * CHACHA20_SHARES)

/* XORs the next min(LEFT, 64) bytes of one share. */
function chacha20_xor_share
        forget_shares TEXT_A, TEXT_B, PAD_A, PAD_B
        li      END, 64
        bltu    LEFT, END, .Lshort
        or      t0, TO, FROM
        andi    t0, t0, 3
        bnez    t0, .Lbytes
        .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
        lw      TEXT_A, \offset(FROM)
        lw      PAD_A, \offset(PAD)
        lw      TEXT_B, \offset + 4(FROM)
        lw      PAD_B, \offset + 4(PAD)
        xor     TEXT_A, TEXT_A, PAD_A
        xor     TEXT_B, TEXT_B, PAD_B
        sw      TEXT_A, \offset(TO)
        sw      TEXT_B, \offset + 4(TO)
        .endr
        ret
.Lshort:
        mv      END, LEFT
.Lbytes:
        add     END, END, PAD
        /* A word of the message may hold bytes of both shares, so it has no neighbour on the bus. */
1:      lbu     TEXT_A, 0(FROM)
        addi    FROM, FROM, 1
        lbu     PAD_A, 0(PAD)
        addi    PAD, PAD, 1
        xor     TEXT_A, TEXT_A, PAD_A
        sb      TEXT_A, 0(TO)
        addi    TO, TO, 1
        bne     PAD, END, 1b
        ret
end_function chacha20_xor_share

function chacha20_stream
        enter   FRAME, SAVED
        beqz    a2, .Ldone
        mv      OUT, a0
        mv      IN, a1
        mv      LEFT, a2
        mv      LENGTH, a2
        sw      a4, NONCE_SLOT
        sw      a5, KEY_SLOT
        mv      a1, a3
.Lblock:
        addi    t0, a1, 1
        sw      t0, COUNTER_SLOT
        addi    a0, sp, KEYSTREAM
        lw      a2, NONCE_SLOT
        lw      a3, KEY_SLOT
        jal     chacha20_block
        mv      TO, OUT
        mv      FROM, IN
        addi    PAD, sp, KEYSTREAM
        jal     chacha20_xor_share
#if CHACHA20_SHARES > 1
        add     TO, OUT, LENGTH
        add     FROM, IN, LENGTH
        addi    PAD, sp, KEYSTREAM + 64
        jal     chacha20_xor_share
#endif
        lw      a1, COUNTER_SLOT
        addi    OUT, OUT, 64
        addi    IN, IN, 64
        addi    LEFT, LEFT, -64
        bgtz    LEFT, .Lblock
.Ldone:
        forget  TEXT_A, TEXT_B, PAD_A, PAD_B
        wipe    KEYSTREAM, FRAME
        leave   FRAME, SAVED
end_function chacha20_stream
