/* ChaCha20 on four lanes. In the block function, a register is a row.
 *
 *   A, B, C, D  the state      A_IN, B_IN, C_IN, D_IN  the input      a0  out */
#include "rows.inc"

#define A a4
#define B a5
#define C a6
#define D a7
#define A_IN t0
#define B_IN t1
#define C_IN t2
#define D_IN t3

.macro step a, b, d, n
        add     \a, \a, \b
        xor     \d, \d, \a
        rori    \d, \d, 32 - \n
.endm

/* A round, after which the rows B, C and D turn left by so many lanes. */
.macro round b, c, d
        step    A, B, D, 16
        step    C, D, B, 12
        step    A, B, D, 8
        step    C, D, B, 7
        .irp copy, 0, 16
        sw      B, TURN_B + \copy(sp)
        sw      C, TURN_C + \copy(sp)
        sw      D, TURN_D + \copy(sp)
        .endr
        lw      B, TURN_B + 4 * \b(sp)
        lw      D, TURN_D + 4 * \d(sp)
        lw      C, TURN_C + 4 * \c(sp)
.endm

.macro load_rows a, b, c, d
        lw      \a, 0(SIGMA)
        lw      \b, 0(KEY)
        lw      \c, 16(KEY)
        lw      \d, LAST_ROW(sp)
.endm

.macro finish row, input, offset
        add     \row, \row, \input
        sw      \row, \offset(a0)
.endm

function chacha20_block
        enter_rows
        load_rows A, B, C, D
1:      round   1, 2, 3
        round   3, 2, 1
        addi    COUNT, COUNT, -1
        bnez    COUNT, 1b

        load_rows A_IN, B_IN, C_IN, D_IN
        finish  A, A_IN, 0
        finish  B, B_IN, 16
        finish  C, C_IN, 32
        finish  D, D_IN, 48
        leave_rows A, B, C, D, A_IN, B_IN, C_IN, D_IN
end_function chacha20_block

#include "batches.inc"
