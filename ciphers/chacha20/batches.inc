/* The stream of the SIMD variants: batches with a block in each lane, then a short rest by blocks.
 *
 *   X0..X15  the state      T, U  temporaries      stream.inc has the others
 *
 * The frame holds words 4 to 15 of the input for every lane, and a pad of key stream for each block.
 * Overlapping stores take the blocks out of the lanes: stores one word apart leave only their
 * first lane when they go upwards, and only their last when they go downwards. */
#include "stream.inc"

#define X0 a0
#define X1 a1
#define X2 a2
#define X3 a3
#define X4 a4
#define X5 a5
#define X6 a6
#define X7 a7
#define X8 t0
#define X9 t1
#define X10 t2
#define X11 t3
#define X12 t4
#define X13 t5
#define X14 t6
#define X15 s3
#define T ra
#define U s4
#define UPWARDS X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15
#define DOWNWARDS X15, X14, X13, X12, X11, X10, X9, X8, X7, X6, X5, X4, X3, X2, X1, X0

#define VECTOR (4 * CHACHA20_HARTS)
#define BATCH (64 * CHACHA20_HARTS)
/* Up to this length, chacha20_block is faster than a batch. */
#define SHORT (BATCH / 2)

#define SAVED ra, s0, s1, s2, s3, s4
#define NONCE_SLOT 24(sp)
#define KEY_SLOT 28(sp)
#define INPUT(word) (32 + VECTOR * ((word) - 4))
#define COUNTERS INPUT(12)
/* The gap before each pad takes the lanes that the stores spill. */
#define PAD_STRIDE 80
#define PAD_OF(block) (INPUT(16) + 16 + PAD_STRIDE * (block))
#define VECTORS PAD_OF(CHACHA20_HARTS)
#define FRAME (VECTORS + (CHACHA20_HARTS / 4) * 17 * VECTOR)

/* Loads or stores registers at `offset`, `offset + stride` and so on. */
.macro series access, base, offset, stride, registers:vararg
        .set .Lat, \offset
        .irp register, \registers
        \access \register, .Lat(\base)
        .set .Lat, .Lat + (\stride)
        .endr
.endm

.macro broadcast word, registers:vararg
        .set .Lat, INPUT(\word)
        .irp register, \registers
        .rept CHACHA20_HARTS
        sw      \register, .Lat(sp)
        .set .Lat, .Lat + 4
        .endr
        .endr
.endm

.macro add_input word, first, second, others:vararg
        series  lw, sp, INPUT(\word), VECTOR, T, U
        add     \first, \first, T
        add     \second, \second, U
        .ifnb \others
        add_input (\word + 2), \others
        .endif
.endm

.macro keep_first_lane block
        series  sw, sp, PAD_OF(\block), 4, UPWARDS
.endm

.macro keep_last_lane block, registers:vararg
        series  sw, sp, (PAD_OF(\block) + 64 - VECTOR), -4, \registers
.endm

.macro fill_pads
        keep_first_lane 0
        keep_last_lane (CHACHA20_HARTS - 1), DOWNWARDS
#if CHACHA20_HARTS == 4
        /* A load between two vectors begins with lane 2 of one and ends with lane 1 of the next. */
        series  sw, sp, VECTORS, VECTOR, UPWARDS
        series  lw, sp, (VECTORS - 8), VECTOR, T, UPWARDS
        keep_first_lane 2
        keep_last_lane 1, X14, X13, X12, X11, X10, X9, X8, X7, X6, X5, X4, X3, X2, X1, X0, T
#endif
.endm

.macro xor_pads
        .set .Lbyte, 0
        .rept BATCH / VECTOR / 2
        series  lw, IN, .Lbyte, VECTOR, X0, X1
        series  lw, sp, (PAD_OF(.Lbyte / 64) + .Lbyte % 64), VECTOR, X2, X3
        xor     X0, X0, X2
        xor     X1, X1, X3
        series  sw, OUT, .Lbyte, VECTOR, X0, X1
        .set .Lbyte, .Lbyte + 2 * VECTOR
        .endr
.endm

.macro advance bytes
        addi    OUT, OUT, \bytes
        addi    IN, IN, \bytes
        addi    LEFT, LEFT, -\bytes
.endm

function chacha20_stream
        li      t0, SHORT
        bgtu    a2, t0, 1f
        j       chacha20_stream_by_blocks
1:      enter   FRAME, SAVED
        mv      OUT, a0
        mv      IN, a1
        mv      LEFT, a2
        sw      a4, NONCE_SLOT
        sw      a5, KEY_SLOT
        series  lw, a4, 0, 4, X13, X14, X15
        series  lw, a5, 0, 4, X0, X1, X2, X4, X8, X9, X10, X11
        broadcast 4, X0, X1, X2, X4, X8, X9, X10, X11
        broadcast 13, X13, X14, X15
        .set .Llane, 0
        .rept CHACHA20_HARTS
        addi    T, a3, .Llane
        sw      T, COUNTERS + 4 * .Llane(sp)
        .set .Llane, .Llane + 1
        .endr

.Lbatch:
        compose_enter COMPOSE_SIMD, CHACHA20_HARTS, T
        series  lw, sp, INPUT(4), VECTOR, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15
        li      X0, SIGMA0
        li      X1, SIGMA1
        li      X2, SIGMA2
        li      X3, SIGMA3
        li      T, DOUBLE_ROUNDS
1:      double_round UPWARDS
        addi    T, T, -1
        bnez    T, 1b

        add_constants T, X0, X1, X2, X3
        add_input 4, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15
        fill_pads
        lw      U, COUNTERS(sp)
        or      T, OUT, IN
        addi    U, U, CHACHA20_HARTS
        sw      U, COUNTERS(sp)
        andi    T, T, 3
        sltiu   U, LEFT, BATCH
        or      T, T, U
        bnez    T, .Lalone
        xor_pads
        compose_release
        advance BATCH
.Lnext:
        li      T, SHORT
        bgtu    LEFT, T, .Lbatch
        beqz    LEFT, .Ldone
        mv      a0, OUT
        mv      a1, IN
        mv      a2, LEFT
        lw      a3, COUNTERS(sp)
        lw      a4, NONCE_SLOT
        lw      a5, KEY_SLOT
        jal     chacha20_stream_by_blocks
.Ldone:
        compose_enter COMPOSE_SIMD, CHACHA20_HARTS
        forget  UPWARDS, T, U
        wipe    INPUT(4), FRAME, VECTOR
        compose_release
        leave   FRAME, SAVED

        /* Composed lanes cannot reach single bytes. */
.Lalone:
        compose_release
        addi    U, sp, PAD_OF(0)
1:      mv      TO, OUT
        mv      FROM, IN
        mv      PAD, U
        jal     chacha20_xor_share
        advance 64
        blez    LEFT, .Ldone
        addi    U, U, PAD_STRIDE
        addi    T, sp, PAD_OF(CHACHA20_HARTS)
        bne     U, T, 1b
        j       .Lnext
end_function chacha20_stream
