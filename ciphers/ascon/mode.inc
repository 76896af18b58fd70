/* The functions of ascon.h on shares, for every variant. A variant supplies rounds12 and rounds8, which
 * permute the state in its registers and may change a0..a5 and t0, and defines SAVED and
 * TAG_COMPARE.
 *
 *   a0  the block to read       a1  the block to write       a2  the distance between their shares
 *   LOW, HIGH, SPARE  temporaries
 *
 * The state stays in its registers throughout, so the arguments live in the frame. The mode is
 * linear: each step does share 0, clears the temporaries and does share 1. A block that is partial
 * or unaligned passes through BUFFER. */
#include "words.inc"
.include "tag.inc"
.set .Lshares, ASCON_SHARES

/* Offsets in the frame, above the saved registers */
#define OUT 52
#define TAG 56
#define TEXT 60
#define LENGTH 64
#define KEY 68
#define READ 72                         /* the cursor: the next block, */
#define WRITE 76                        /* where its result goes, */
#define LEFT 80                         /* the bytes from there on, */
#define STRIDE 84                       /* and the length of the whole */
#define RETURN 88
#define RECEIVED 92
#define BUFFER 96
#define FRAME 128

#define RATE 16

/* The halves of the initial value 0x00001000808c0001 */
#define IV_EVEN 0x00400201
#define IV_ODD 0x00008a00

#if ASCON_SHARES == 1
#define WHOLE_STATE STATE
#define EACH_SHARE(step, x, y) step x, y
#else
#define WHOLE_STATE STATE, STATE_1
#define EACH_SHARE(step, x, y) step x, y; next_share; step x##_1, y##_1; forget LOW, HIGH, SPARE
#endif

.macro next_share
        forget  LOW, HIGH, SPARE
        add     a0, a0, a2
        add     a1, a1, a2
.endm

.macro each_word access, base, registers:vararg
        .set .Lword, 0
        .irp register, \registers
        \access \register, .Lword(\base)
        .set .Lword, .Lword + 4
        .endr
.endm

function ascon_permute
        enter   64, SAVED, ra, a0
        .set .Lout_slot, .Lslot - 4
        each_word lw, a1, WHOLE_STATE
        jal     rounds12
        lw      a0, .Lout_slot(sp)
        each_word sw, a0, WHOLE_STATE
        forget  t1, t2, a1, a6, a7, t3, t4, t5, t6
        forget_shares a2, a3
        leave   64, SAVED, ra
end_function ascon_permute

/* Two words of the state ^= the block at a0. */
.macro absorb e0, o0, e1, o1
        absorb_word 0, \e0, \o0
        absorb_word 8, \e1, \o1
.endm

/* The block at a1 = two words of the state. */
.macro squeeze e0, o0, e1, o1, adding=0
        squeeze_word 0, \e0, \o0, \adding
        squeeze_word 8, \e1, \o1, \adding
.endm

/* The block at a1 = two words of the state ^ the block at a0. */
.macro squeeze_sum words:vararg
        squeeze \words, 1
.endm

.macro flip_first_bit even, odd
        xori    \even, \even, 1
.endm

.macro flip_last_bit even, odd
        li      SPARE, 0x80000000
        xor     \odd, \odd, SPARE
.endm

.macro set_initial_value even, odd, even_1, odd_1
        li      \even, IV_EVEN
        li      \odd, IV_ODD
        .ifnb \even_1
        rbgsamp \even_1
        rbgsamp \odd_1
        xor     \even, \even, \even_1
        xor     \odd, \odd, \odd_1
        .endif
.endm

.macro point_to_key
        lw      a0, KEY(sp)
        li      a2, 16
.endm

.macro point_to_buffer
        addi    a0, sp, BUFFER
        mv      a1, a0
        li      a2, RATE
.endm

/* Loads the cursor, and LEFT into t0. Goes to `buffered` unless the block is whole and aligned. */
.macro point_to_block buffered
        lw      a0, READ(sp)
        lw      a1, WRITE(sp)
        lw      t0, LEFT(sp)
        lw      a2, STRIDE(sp)
        or      LOW, a0, a1
        .if ASCON_SHARES == 2
        or      LOW, LOW, a2
        .endif
        andi    LOW, LOW, 3
        sltiu   HIGH, t0, RATE
        or      LOW, LOW, HIGH
        bnez    LOW, \buffered
.endm

/* Moves the cursor on by a block, and leaves in t0 what is left: less than 0 after the last. */
.macro advance
        lw      a0, READ(sp)
        lw      a1, WRITE(sp)
        lw      t0, LEFT(sp)
        addi    a0, a0, RATE
        addi    a1, a1, RATE
        addi    t0, t0, -RATE
        set_cursor a0, a1, t0
.endm

.macro set_cursor read, write, left
        sw      \read, READ(sp)
        sw      \write, WRITE(sp)
        sw      \left, LEFT(sp)
.endm

/* t0 = the number of bytes in this block */
.macro block_length
        lw      t0, LEFT(sp)
        li      LOW, RATE
        bltu    t0, LOW, .Lshort\@
        li      t0, RATE
.Lshort\@:
.endm

/* Copies t0 bytes, at least one, from a0 to a1, and moves both on. */
.macro copy_share
        add     HIGH, a0, t0
.Lcopy\@:
        lbu     LOW, 0(a0)
        addi    a0, a0, 1
        sb      LOW, 0(a1)
        addi    a1, a1, 1
        bne     a0, HIGH, .Lcopy\@
        forget  LOW
.endm

        .section .text.ascon_mode, "ax"
        .balign 4

/* BUFFER = the block of text at a0, padded. Leaves the pointers on BUFFER. */
gather:
        addi    a1, sp, BUFFER
        .rept ASCON_SHARES
        each_word sw, a1, zero, zero, zero, zero
        addi    a1, a1, RATE
        .endr
        block_length
        addi    a1, sp, BUFFER
        li      LOW, RATE
        beq     t0, LOW, 1f
        add     HIGH, a1, t0
        li      LOW, 1
        sb      LOW, 0(HIGH)
1:      copy_share
        .if ASCON_SHARES == 2
        lw      a2, STRIDE(sp)
        sub     a0, a0, t0
        add     a0, a0, a2
        addi    a1, sp, BUFFER + RATE
        copy_share
        .endif
        point_to_buffer
        ret

/* The block of text at WRITE = BUFFER, as far as the text goes. */
scatter:
        block_length
        lw      a1, WRITE(sp)
        addi    a0, sp, BUFFER
        copy_share
        .if ASCON_SHARES == 2
        lw      a2, STRIDE(sp)
        sub     a1, a1, t0
        add     a1, a1, a2
        addi    a0, sp, BUFFER + RATE
        copy_share
        .endif
        ret

absorb_rate:
        EACH_SHARE(absorb, X0, X1)
        ret

absorb_end:
        EACH_SHARE(absorb, X3, X4)
        ret

/* Takes the arguments of seal or open, absorbs all but the text, and sets the cursor on that. */
begin:
        sw      ra, RETURN(sp)
        sw      a0, OUT(sp)
        sw      a1, TAG(sp)
        sw      a2, TEXT(sp)
        sw      a3, LENGTH(sp)
        sw      a7, KEY(sp)
        set_cursor a4, zero, a5
        sw      a5, STRIDE(sp)
        mv      a0, a6
        li      a2, 16
        forget  X1, X2, X3, X4
#if ASCON_SHARES == 1
        set_initial_value X0
#else
        forget  X1_1, X2_1, X3_1, X4_1
        set_initial_value X0, X0_1
#endif
        jal     absorb_end
        point_to_key
        EACH_SHARE(absorb, X1, X2)
        jal     rounds12
        point_to_key
        jal     absorb_end

        lw      t0, LEFT(sp)
        beqz    t0, 4f
1:      point_to_block 5f
2:      jal     absorb_rate
3:      jal     rounds8
        advance
        bgez    t0, 1b
4:      flip_last_bit X4
        lw      a0, TEXT(sp)
        lw      a1, OUT(sp)
        lw      t0, LENGTH(sp)
        lw      ra, RETURN(sp)
        set_cursor a0, a1, t0
        sw      t0, STRIDE(sp)
        ret
5:      beqz    t0, 6f
        jal     gather
        j       2b
6:      flip_first_bit X0
        j       3b

/* Runs `whole` on each block that can be used where it is, and `buffered` on the others. An empty
 * last block is only its padding. */
.macro each_block whole, buffered
        j       2f
1:      jal     rounds8
2:      point_to_block 4f
        \whole
3:      advance
        bgez    t0, 1b
        j       6f
4:      beqz    t0, 5f
        \buffered
        j       3b
5:      flip_first_bit X0
6:
.endm

/* Writes the tag to the address in the slot TAG. */
finish:
        sw      ra, RETURN(sp)
        point_to_key
        EACH_SHARE(absorb, X2, X3)
        jal     rounds12
        point_to_key
        lw      a1, TAG(sp)
        EACH_SHARE(squeeze_sum, X3, X4)
        lw      ra, RETURN(sp)
        ret

.macro wipe_buffer
        wipe    BUFFER, (BUFFER + RATE * ASCON_SHARES)
.endm

.macro encrypt_whole
        jal     encrypt_block
.endm

.macro encrypt_buffered
        jal     gather
        jal     encrypt_block
        jal     scatter
.endm

.macro encrypt words:vararg
        absorb  \words
        squeeze \words
.endm

function ascon_seal
        enter   FRAME, SAVED, ra
        jal     begin
        each_block encrypt_whole, encrypt_buffered
        jal     finish
        forget  t1, t2, LOW, HIGH, SPARE, a6, a7, t3, t4, t5, t6
        wipe_buffer
        leave   FRAME, SAVED, ra
encrypt_block:
        EACH_SHARE(encrypt, X0, X1)
        ret
end_function ascon_seal

/* The state absorbs the message as it was written, which makes a partial block no special case. */
.macro decrypt_whole
        jal     decrypt_block
        lw      a0, WRITE(sp)
        jal     absorb_rate
.endm

.macro decrypt_buffered
        jal     gather
        jal     decrypt_block
        jal     scatter
        lw      a0, WRITE(sp)
        jal     gather
        jal     absorb_rate
.endm

function ascon_open
        enter   FRAME, ra, SAVED
        sw      a1, RECEIVED(sp)
        .rept 2                         /* SEC: the right tag must never reach the caller. */
        addi    a1, sp, BUFFER
        .endr
        jal     begin
        each_block decrypt_whole, decrypt_buffered
        jal     finish
        forget  WHOLE_STATE             /* With the key, it would give the right tag. */
        tag_check TAG_COMPARE, ASCON_SHARES, BUFFER, RECEIVED, OUT, LENGTH, READ
        return_verdicts a0, a1, FRAME, SAVED
decrypt_block:
        EACH_SHARE(squeeze_sum, X0, X1)
        ret
end_function ascon_open

#include "blocks.inc"
