/* ChaCha20's block function on two Boolean shares, with the software adder.
 *
 *   A, B, C, D  the words of a quarter round, with share 1 in A_1 and so on
 *   OUT  the output, which holds the input state until the final addition
 *   COUNT  the double rounds to go, then the address of the word to be added
 *
 * The state lives in the frame, laid out like the output, and one subroutine does every quarter
 * round. Share 0 of several words is moved before their share 1, so the shares of a word are never
 * neighbours on the bus. Each sum has a fresh mask, so the XOR that follows never cancels one. */
#include "rounds.inc"
.include "adder.inc"
.set .Lshares, 2

#define A a4
#define A_1 a5
#define B a6
#define B_1 a7
#define C t1
#define C_1 t2
#define D a2
#define D_1 a3
#define OUT a0
#define COUNT s0
#define TEMPORARIES t3, t4, t5, t6, a1, t0

#define SAVED ra, s0
#define STATE 16
#define FRAME (STATE + 2 * BLOCK_SHARE)

/* a += b, d = (d ^ a) <<< n */
.macro step a, a_1, b, b_1, d, d_1, n
        b_add   \a, \a_1, \a, \a_1, \b, \b_1, TEMPORARIES
        xor     \d, \d, \a
        rori    \d, \d, 32 - \n
        nop
        xor     \d_1, \d_1, \a_1
        rori    \d_1, \d_1, 32 - \n
.endm

function chacha20_quarter_round
        step    A, A_1, B, B_1, D, D_1, 16
        step    C, C_1, D, D_1, B, B_1, 12
        step    A, A_1, B, B_1, D, D_1, 8
        step    C, C_1, D, D_1, B, B_1, 7
        ret
end_function chacha20_quarter_round

.macro four access, a, b, c, d
        \access A, STATE + 4 * \a(sp)
        \access B, STATE + 4 * \b(sp)
        \access C, STATE + 4 * \c(sp)
        \access D, STATE + 4 * \d(sp)
        \access A_1, STATE + BLOCK_SHARE + 4 * \a(sp)
        \access B_1, STATE + BLOCK_SHARE + 4 * \b(sp)
        \access C_1, STATE + BLOCK_SHARE + 4 * \c(sp)
        \access D_1, STATE + BLOCK_SHARE + 4 * \d(sp)
.endm

.macro quarter_round words:vararg
        four    lw, \words
        jal     chacha20_quarter_round
        four    sw, \words
.endm

/* Makes A and B words `index` and `index + 1` of the state and of its copy. */
.macro place index
        .set .Lplace, 4 * \index
        sw      A, STATE + .Lplace(sp)
        sw      A, .Lplace(OUT)
        sw      B, STATE + .Lplace + 4(sp)
        sw      B, .Lplace + 4(OUT)
        sw      A_1, STATE + BLOCK_SHARE + .Lplace(sp)
        sw      A_1, BLOCK_SHARE + .Lplace(OUT)
        sw      B_1, STATE + BLOCK_SHARE + .Lplace + 4(sp)
        sw      B_1, BLOCK_SHARE + .Lplace + 4(OUT)
.endm

.macro place_constants index, first, second
        li      A, \first
        li      B, \second
        b_mask  A, A_1, A
        b_mask  B, B_1, B
        place   \index
.endm

.macro place_input index, offset, base, stride
        lw      A, \offset(\base)
        lw      B, \offset + 4(\base)
        lw      A_1, \offset + \stride(\base)
        lw      B_1, \offset + \stride + 4(\base)
        place   \index
.endm

function chacha20_block
        enter   FRAME, SAVED
        place_constants 0, SIGMA0, SIGMA1
        place_constants 2, SIGMA2, SIGMA3
        place_input 4, 0, a3, KEY_SHARE
        place_input 6, 8, a3, KEY_SHARE
        place_input 8, 16, a3, KEY_SHARE
        place_input 10, 24, a3, KEY_SHARE
        lw      B, 0(a2)
        b_mask  A, A_1, a1
        lw      B_1, NONCE_SHARE(a2)
        place   12
        place_input 14, 4, a2, NONCE_SHARE

        li      COUNT, DOUBLE_ROUNDS
1:      quarter_round 0, 4, 8, 12
        quarter_round 1, 5, 9, 13
        quarter_round 2, 6, 10, 14
        quarter_round 3, 7, 11, 15
        quarter_round 0, 5, 10, 15
        quarter_round 1, 6, 11, 12
        quarter_round 2, 7, 8, 13
        quarter_round 3, 4, 9, 14
        addi    COUNT, COUNT, -1
        bnez    COUNT, 1b

        addi    COUNT, sp, STATE
        addi    ra, COUNT, BLOCK_SHARE
2:      lw      A, 0(COUNT)
        lw      B, 0(OUT)
        lw      A_1, BLOCK_SHARE(COUNT)
        lw      B_1, BLOCK_SHARE(OUT)
        b_add   A, A_1, A, A_1, B, B_1, TEMPORARIES
        sw      A, 0(OUT)
        addi    COUNT, COUNT, 4
        sw      A_1, BLOCK_SHARE(OUT)
        addi    OUT, OUT, 4
        bne     COUNT, ra, 2b
        forget  t0, t1, t2, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        wipe    STATE, FRAME
        leave   FRAME, SAVED
end_function chacha20_block
