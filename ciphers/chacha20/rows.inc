/* What the SIMD block functions have in common: one block across the lanes, a column in each.
 *
 * The frame begins with the last row of the input, and has room to turn three rows. A row that is
 * stored twice can be loaded from any of its words on, which turns diagonals into columns. */
#include "compose.h"
#include "rounds.inc"

#define SIGMA a2
#define KEY a3
#define COUNT a1

#define LAST_ROW 0
#define TURN_B 16
#define TURN_C 48
#define TURN_D 80
#define ROWS_FRAME 112

define_steps add, xor, rori

        .section .rodata.chacha20_sigma, "a"
        .balign 4
chacha20_sigma:
        .word   SIGMA0, SIGMA1, SIGMA2, SIGMA3

/* Takes the arguments of chacha20_block, and leaves a0 and KEY as they are. */
.macro enter_rows
        addi    sp, sp, -ROWS_FRAME
        lw      t0, 0(a2)
        lw      t1, 4(a2)
        lw      t2, 8(a2)
        sw      a1, LAST_ROW(sp)
        sw      t0, LAST_ROW + 4(sp)
        sw      t1, LAST_ROW + 8(sp)
        sw      t2, LAST_ROW + 12(sp)
        la      SIGMA, chacha20_sigma
        li      COUNT, DOUBLE_ROUNDS
        compose_enter COMPOSE_SIMD, CHACHA20_HARTS, t0
.endm

.macro leave_rows secrets:vararg
        forget  COUNT, \secrets
        wipe    0, ROWS_FRAME, (4 * CHACHA20_HARTS)
        compose_release
        addi    sp, sp, ROWS_FRAME
        ret
.endm
