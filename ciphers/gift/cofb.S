/* GIFT-COFB for every variant. Outside the block cipher the mode is linear, so it treats one share
 * at a time and clears the registers in between. Those that live across calls hold nothing secret:
 *
 *   IN, OUT   the next block of share 0; OUT is null for associated data
 *   STRIDE    the length, and so the distance to share 1         LEFT  bytes to go
 *   EXTRA     further triplings at the last block                OPENING  all ones or zero
 *   SOURCE, TARGET, LENGTH, TAG  arguments
 *
 * The frame holds the cipher's output Y, its next input X, the offset L and the schedule. In each
 * of the first three, share 1 is 16 bytes after share 0. */
#include "layout.inc"
.include "function.inc"
.include "tag.inc"

#define IN s0
#define OUT s1
#define STRIDE s2
#define LEFT s3
#define EXTRA s4
#define OPENING s5
#define SOURCE s6
#define TARGET s7
#define LENGTH s8
#define TAG s9
#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9

#define LINK 44                         /* SEC: return addresses. A flipped or stale one */
#define RETURN 48                       /* could lead gift_open into gift_seal. */
#define RECEIVED 52                     /* These three are gift_open's copies of arguments. */
#define WRITTEN 56
#define WRITTEN_LENGTH 60
#define Y 64
#define X (Y + 16 * GIFT_SHARES)
#define L (X + 16 * GIFT_SHARES)
#define SCHEDULE (L + 16 * GIFT_SHARES)
#define USED (SCHEDULE + SCHEDULE_SHARE * GIFT_SHARES)
#define FRAME ((USED + 15) & -16)

/* The arguments of absorb_share, two public temporaries, and the registers that hold its secrets */
#define BASE a0
#define FROM a1
#define TO a2
#define PADDING a3
#define COUNT a4
#define TRIPLINGS a5
#define END a6
#define SPARE a7
#define HIGH t0
#define LOW t1
#define U t2
#define V t3
#define W t4
#define SECRETS HIGH, LOW, U, V, W

/* Doubles L in GF(2^64), or triples it TRIPLINGS times. Leaves it in HIGH and LOW too. */
.macro next_offset
        lw      HIGH, L(BASE)
        lw      LOW, L + 4(BASE)
        snez    END, TRIPLINGS
        neg     END, END
        mv      SPARE, TRIPLINGS
1:      srai    U, HIGH, 31
        andi    U, U, 0x1b
        srli    V, LOW, 31
        shift_in HIGH, V
        shift_in LOW, U
        addi    SPARE, SPARE, -1
        bgtz    SPARE, 1b
        sw      HIGH, L(BASE)
        sw      LOW, L + 4(BASE)
.endm

/* word = (word << 1) ^ carry, plus the old word if END is all ones */
.macro shift_in word, carry
        slli    W, \word, 1
        and     \word, \word, END
        xor     \word, \word, W
        xor     \word, \word, \carry
.endm

/* X = G(Y) ^ L. G exchanges the big-endian halves of Y, and rotates the first left by one. */
.macro feed_back
        lw      U, Y + 8(BASE)
        lw      V, Y + 12(BASE)
        rev8    HIGH, HIGH
        rev8    LOW, LOW
        xor     U, U, HIGH
        xor     V, V, LOW
        lw      HIGH, Y(BASE)
        lw      LOW, Y + 4(BASE)
        sw      U, X(BASE)
        sw      V, X + 4(BASE)
        rev8    HIGH, HIGH
        rev8    LOW, LOW
        rotated_word (X + 8), HIGH, LOW
        rotated_word (X + 12), LOW, HIGH
.endm

.macro rotated_word place, word, next
        slli    U, \word, 1
        srli    V, \next, 31
        or      U, U, V
        rev8    U, U
        sw      U, \place(BASE)
.endm

/* Writes the text XOR Y, and adds the plain one of the two to X, `size` bytes at a time. */
.macro crypt load, store, size
        beq     BASE, END, 3f
1:      \load   U, 0(FROM)
        \load   V, Y(BASE)
        \load   W, X(BASE)
        addi    FROM, FROM, \size
        xor     W, W, U
        beqz    OUT, 2f
        xor     U, U, V
        \store  U, 0(TO)
        addi    TO, TO, \size
        and     V, V, OPENING
        xor     W, W, V
2:      \store  W, X(BASE)
        addi    BASE, BASE, \size
        bne     BASE, END, 1b
3:
.endm

        .section .text.gift_cofb, "ax"
        .balign 4

/* Makes one share of X from COUNT bytes, which may be none. BASE is sp, plus 16 for share 1. */
absorb_share:
        next_offset
        feed_back
        add     SPARE, BASE, COUNT
        or      END, FROM, TO
        andi    END, END, 3
        bnez    END, .Lbytes
        andi    END, SPARE, -4
        crypt   lw, sw, 4
.Lbytes:
        mv      END, SPARE
        crypt   lbu, sb, 1
        andi    END, COUNT, 16
        bnez    END, .Lfull
        lbu     W, X(BASE)
        xor     W, W, PADDING
        sb      W, X(BASE)
.Lfull: forget  SECRETS
        ret

/* Absorbs the STRIDE bytes at IN, in at least one block. */
absorb:
        sw      ra, LINK(sp)
        mv      LEFT, STRIDE
.Lblock:
        li      COUNT, 16
        li      TRIPLINGS, 0
        bgtu    LEFT, COUNT, 1f
        sltu    TRIPLINGS, LEFT, COUNT
        add     TRIPLINGS, TRIPLINGS, EXTRA
        addi    TRIPLINGS, TRIPLINGS, 1
        mv      COUNT, LEFT
1:      mv      BASE, sp
        mv      FROM, IN
        mv      TO, OUT
        li      PADDING, 0x80
        jal     absorb_share
#if GIFT_SHARES > 1
        addi    BASE, sp, 16
        add     FROM, IN, STRIDE
        add     TO, OUT, STRIDE
        li      PADDING, 0
        jal     absorb_share
#endif
        sub     LEFT, LEFT, COUNT
        add     IN, IN, COUNT
        beqz    OUT, 2f
        add     OUT, OUT, COUNT
2:      addi    a0, sp, Y
        addi    a1, sp, X
        addi    a2, sp, SCHEDULE
        jal     gift_encrypt
        bnez    LEFT, .Lblock
        lw      ra, LINK(sp)
        sw      zero, LINK(sp)
        ret

.macro first_offset share
        lw      HIGH, Y + 16 * \share(sp)
        lw      LOW, Y + 16 * \share + 4(sp)
        rev8    HIGH, HIGH
        rev8    LOW, LOW
        sw      HIGH, L + 16 * \share(sp)
        sw      LOW, L + 16 * \share + 4(sp)
        forget_shares HIGH, LOW
.endm

/* Takes the arguments of gift_seal or gift_open, and OPENING. Writes the output text and
 * leaves the right tag in Y. */
cofb:
        sw      ra, RETURN(sp)
        mv      TARGET, a0
        mv      TAG, a1
        mv      SOURCE, a2
        mv      LENGTH, a3
        mv      IN, a4
        mv      STRIDE, a5
        mv      LEFT, a6                /* the nonce, until absorb needs the register */
        addi    a0, sp, SCHEDULE
        mv      a1, a7
        jal     gift_expand
        addi    a0, sp, Y
        mv      a1, LEFT
        addi    a2, sp, SCHEDULE
        jal     gift_encrypt
        first_offset 0
#if GIFT_SHARES > 1
        first_offset 1
#endif
        li      OUT, 0
        seqz    EXTRA, LENGTH           /* an empty text triples L twice more */
        slli    EXTRA, EXTRA, 1
        jal     absorb
        lw      ra, RETURN(sp)
        sw      zero, RETURN(sp)
        beqz    LENGTH, 1f
        mv      IN, SOURCE
        mv      OUT, TARGET
        mv      STRIDE, LENGTH
        li      EXTRA, 0
        j       absorb
1:      ret

.macro copy_tag share
        .irp word, 0, 8
        lw      U, Y + 16 * \share + \word(sp)
        lw      V, Y + 16 * \share + \word + 4(sp)
        sw      U, 16 * \share + \word(TAG)
        sw      V, 16 * \share + \word + 4(TAG)
        .endr
        forget  U, V
.endm

function gift_seal
        enter   FRAME, ra, SAVED
        li      OPENING, 0
        jal     cofb
        copy_tag 0
#if GIFT_SHARES > 1
        copy_tag 1
#endif
        wipe_frame Y, USED, run=104
        leave   FRAME, ra, SAVED
end_function gift_seal

#if GIFT_SHARES == 1
#define TAG_COMPARE tag_compare_plain
#elif defined XMASK
#define TAG_COMPARE tag_compare_ise
#else
#define TAG_COMPARE tag_compare_isa
#endif

function gift_open
        enter   FRAME, ra, SAVED
        sw      a0, WRITTEN(sp)
        sw      a1, RECEIVED(sp)
        sw      a3, WRITTEN_LENGTH(sp)
        li      OPENING, -1
        jal     cofb
        tag_check TAG_COMPARE, GIFT_SHARES, Y, RECEIVED, WRITTEN, WRITTEN_LENGTH, X, TARGET, LENGTH
        wipe_frame Y, USED, run=104
        return_verdicts a0, a1, FRAME, SAVED
end_function gift_open
