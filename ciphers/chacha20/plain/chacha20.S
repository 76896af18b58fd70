/* ChaCha20's block function without masks.
 *
 *   X0..X15  the state      a0  out      a1  counter      a2  nonce      a3  key
 *   T  counts the double rounds, then holds the word of the input that is added next */
#include "rounds.inc"

#define X0 a4
#define X1 a5
#define X2 a6
#define X3 a7
#define X4 t0
#define X5 t1
#define X6 t2
#define X7 t3
#define X8 t4
#define X9 t5
#define X10 s0
#define X11 s1
#define X12 s2
#define X13 s3
#define X14 s4
#define X15 s5
#define T t6
#define SAVED s0, s1, s2, s3, s4, s5

define_steps add, xor, rori

.macro load base, registers:vararg
        .set .Lfrom, 0
        .irp register, \registers
        lw      \register, .Lfrom(\base)
        .set .Lfrom, .Lfrom + 4
        .endr
.endm

.macro store register
        sw      \register, .Lto(a0)
        .set .Lto, .Lto + 4
.endm

/* Adds the words at `base` to the registers. Storing the word before each hides the load's delay,
 * and the last is left for the caller to store. */
.macro finish base, offset, before, register, others:vararg
        lw      T, \offset(\base)
        store   \before
        add     \register, \register, T
        .ifnb \others
        finish  \base, (\offset + 4), \register, \others
        .endif
.endm

function chacha20_block
        enter   32, SAVED
        li      X0, SIGMA0
        li      X1, SIGMA1
        li      X2, SIGMA2
        li      X3, SIGMA3
        load    a3, X4, X5, X6, X7, X8, X9, X10, X11
        mv      X12, a1
        load    a2, X13, X14, X15
        li      T, DOUBLE_ROUNDS
1:      double_round X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15
        addi    T, T, -1
        bnez    T, 1b

        add_constants T, X0, X1, X2, X3
        add     X12, X12, a1
        .set .Lto, 0
        store   X0
        store   X1
        store   X2
        finish  a3, 0, X3, X4, X5, X6, X7, X8, X9, X10, X11
        store   X11
        finish  a2, 0, X12, X13, X14, X15
        store   X15
        forget  X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, T
        leave   32, SAVED
end_function chacha20_block
