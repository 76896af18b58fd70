/* ChaCha20's block function on two Boolean shares with Xmask, or with Xmask2.
 *
 *   X0..X7, X12..X15   those words of the state, one pair each
 *   C, D               words 8 and 9, or 10 and 11; at the end, the input words to be added
 *   FROM  the key or the nonce; in the rounds, their count         TO  the output
 *
 * There are only 14 pairs, so two words of the third row wait in the frame. The quarter rounds are
 * ordered so that they change places just twice in a double round, while the adder works. Elsewhere
 * words are loaded and stored two at a time, share 0 of both first, so the shares of a word are
 * never neighbours on the bus. */
#include "rounds.inc"
.include "xmask.inc"
.set .Lshares, 2

#define X0 a0
#define X1 a2
#define X2 a4
#define X3 a6
#define X4 s0
#define X5 s2
#define X6 s4
#define X7 s6
#define X12 s8
#define X13 s10
#define X14 t3
#define X15 t5
#define C tp
#define D t1
#define FROM gp
#define TO ra

#define SAVED ra, gp, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define OUT_SLOT 64(sp)
#define COUNTER_SLOT 68(sp)
#define NONCE_SLOT 72(sp)
#define KEY_SLOT 76(sp)
#define WORD8 80
#define WORD10 88
#define ROW_SHARE 16
#define FRAME 112

.macro share_1 access, pair, address
        pair_number .Leven, \pair
        .irp odd, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
        .if \odd == .Leven + 1
        \access x\odd, \address
        .endif
        .endr
.endm

/* Loads or stores two consecutive words, whose shares are `stride` apart. */
.macro two access, first, second, offset, base, stride
        \access \first, \offset(\base)
        \access \second, \offset + 4(\base)
        share_1 \access, \first, (\offset + \stride)(\base)
        share_1 \access, \second, (\offset + \stride + 4)(\base)
.endm

.macro constant pair, value
        li      \pair, \value
        mask.b.mask \pair, \pair
.endm

/* d = (d ^ a) <<< n */
.macro mix d, a, n
#ifdef XMASK2
        mask.b.xorror \d, \d, \a, 32 - \n
#else
        mask.b.xor \d, \d, \a
        mask.b.rori \d, \d, 32 - \n
#endif
.endm

/* While a += b is in the adder, the sum before it is mixed in. */
.macro step a, b, mixed:vararg
        mask.b.add \a, \a, \b
        mix     \mixed
.endm

/* A share of C or D changes places with one in the frame. */
.macro exchange pair, share
        .if .Lold
        .set .Lword, 4 & (.Lnumber_\pair == .Lnumber_t1)
        .if \share
        share_1 sw, \pair, (.Lold + .Lword + ROW_SHARE)(sp)
        share_1 lw, \pair, (.Lnew + .Lword + ROW_SHARE)(sp)
        .else
        sw      \pair, .Lold + .Lword(sp)
        lw      \pair, .Lnew + .Lword(sp)
        .endif
        .endif
.endm

/* Two quarter rounds, from their second addition to the first of the next two, `next` += `addend`.
 * c and g may be stored at `old` and loaded from `new`, which the next two quarter rounds finish. */
.macro quarter_pair a, b, c, d, e, f, g, h, next, addend, old=0, new=0
        step    \e, \f, \d, \a, 16
        exchange \g, 0
        step    \c, \d, \h, \e, 16
        exchange \g, 1
        step    \g, \h, \b, \c, 12
        step    \a, \b, \f, \g, 12
        step    \e, \f, \d, \a, 8
        step    \c, \d, \h, \e, 8
        step    \g, \h, \b, \c, 7
        .set .Lold, \old
        .set .Lnew, \new
        exchange \c, 0
        .ifnb \next
        step    \next, \addend, \f, \g, 7
        .endif
        exchange \c, 1
.endm

/* The counter and the first word of the nonce, which is at FROM. */
.macro counter_and_nonce first, second
        lw      \first, COUNTER_SLOT
        lw      \second, 0(FROM)
        mask.b.mask \first, \first
        share_1 lw, \second, NONCE_SHARE(FROM)
.endm

/* Adds C and D to two words, and stores the sums as words `index` and `index + 1`. */
.macro finish first, second, index
        mask.b.add \first, \first, C
        mask.b.add \second, \second, D
        two     sw, \first, \second, (4 * \index), TO, BLOCK_SHARE
.endm

function chacha20_block
        enter   FRAME, SAVED
        sw      a0, OUT_SLOT
        sw      a1, COUNTER_SLOT
        sw      a2, NONCE_SLOT
        sw      a3, KEY_SLOT
        two     lw, X4, X5, 0, a3, KEY_SHARE
        two     lw, X6, X7, 8, a3, KEY_SHARE
        two     lw, C, D, 24, a3, KEY_SHARE
        two     sw, C, D, WORD10, sp, ROW_SHARE
        two     lw, C, D, 16, a3, KEY_SHARE
        mv      FROM, a2
        counter_and_nonce X12, X13
        two     lw, X14, X15, 4, FROM, NONCE_SHARE
        constant X0, SIGMA0
        constant X1, SIGMA1
        constant X2, SIGMA2
        constant X3, SIGMA3

        li      FROM, DOUBLE_ROUNDS
        .set .Lold, 0
        mask.b.add X1, X1, X5
        j       2f
1:      step    X1, X5, X4, D, 7
2:      quarter_pair X1, X5, D, X13, X0, X4, C, X12, X3, X7, WORD8, WORD10
        quarter_pair X3, X7, D, X15, X2, X6, C, X14, X0, X5
        quarter_pair X0, X5, C, X15, X1, X6, D, X12, X2, X7, WORD10, WORD8
        quarter_pair X2, X7, C, X13, X3, X4, D, X14
        addi    FROM, FROM, -1
        bnez    FROM, 1b
        mix     X4, D, 7

        two     sw, C, D, WORD8, sp, ROW_SHARE
        lw      TO, OUT_SLOT
        lw      FROM, KEY_SLOT
        constant C, SIGMA0
        constant D, SIGMA1
        finish  X0, X1, 0
        constant C, SIGMA2
        constant D, SIGMA3
        finish  X2, X3, 2
        two     lw, X0, X1, WORD8, sp, ROW_SHARE
        two     lw, X2, X3, WORD10, sp, ROW_SHARE
        two     lw, C, D, 0, FROM, KEY_SHARE
        finish  X4, X5, 4
        two     lw, C, D, 8, FROM, KEY_SHARE
        finish  X6, X7, 6
        two     lw, C, D, 16, FROM, KEY_SHARE
        finish  X0, X1, 8
        two     lw, C, D, 24, FROM, KEY_SHARE
        lw      FROM, NONCE_SLOT
        finish  X2, X3, 10
        counter_and_nonce C, D
        finish  X12, X13, 12
        two     lw, C, D, 4, FROM, NONCE_SHARE
        finish  X14, X15, 14
        forget  t0, t1, t2, a0, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        wipe    WORD8, FRAME
        leave   FRAME, SAVED
end_function chacha20_block
