/* What the variants of Speck have in common: registers, and the shares of words in memory.
 *
 *   X, Y   the block        K  the round key        L0..L2  the other words of the key
 *   a0  the output          a1  the input           a2  the schedule
 *
 * A name is the even register of a pair, and NAME_1 the odd one, which plain leaves unused. The
 * schedule holds one round key after another, each with its shares side by side. */
.include "function.inc"
.set .Lshares, SPECK_SHARES

#define ROUNDS 27
#define KEY_BYTES (4 * SPECK_SHARES)

#define X a4
#define X_1 a5
#define Y a6
#define Y_1 a7
#define K t1
#define K_1 t2
#define L0 X
#define L0_1 X_1
#define L1 Y
#define L1_1 Y_1
#define L2 a2
#define L2_1 a3

/* An instruction that only the masked variants have. */
.macro masked instruction:vararg
        .if SPECK_SHARES == 2
        \instruction
        .endif
.endm

/* Share 0 of all words goes first, so the shares of a word are never neighbours on the bus. */
.macro block access, base
        \access X, 4(\base)
        \access Y, 0(\base)
        masked \access X_1, 12(\base)
        masked \access Y_1, 8(\base)
.endm

.macro load_key
        lw      K, 0(a1)
        lw      L0, 4(a1)
        lw      L1, 8(a1)
        lw      L2, 12(a1)
        masked lw K_1, 16(a1)
        masked lw L0_1, 20(a1)
        masked lw L1_1, 24(a1)
        masked lw L2_1, 28(a1)
.endm
