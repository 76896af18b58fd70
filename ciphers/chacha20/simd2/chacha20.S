/* ChaCha20 on two lanes. In the block function, a register is half a row.
 *
 *   A0, B0, C0, D0  columns 0 and 1      A2, B2, C2, D2  columns 2 and 3
 *   LOW, HIGH  a row of the input        a0  out
 *
 * Row C turns by two columns, so its registers merely change places. */
#include "rows.inc"

#define A0 a4
#define A2 a5
#define B0 a6
#define B2 a7
#define C0 t0
#define C2 t1
#define D0 t2
#define D2 t3
#define LOW t4
#define HIGH t5

/* Turns a row left by 1 or 3 columns. */
.macro turn low, high, place, by
        sw      \low, \place(sp)
        sw      \high, \place + 8(sp)
        sw      \low, \place + 16(sp)
        lw      \low, \place + 4 * \by(sp)
        lw      \high, \place + 4 * (\by ^ 2)(sp)
.endm

.macro load_row low, high, offset, base
        lw      \low, \offset(\base)
        lw      \high, \offset + 8(\base)
.endm

.macro finish low, high, offset, base, to
        load_row LOW, HIGH, \offset, \base
        add     \low, \low, LOW
        add     \high, \high, HIGH
        sw      \low, \to(a0)
        sw      \high, \to + 8(a0)
.endm

function chacha20_block
        enter_rows
        load_row A0, A2, 0, SIGMA
        load_row B0, B2, 0, KEY
        load_row C0, C2, 16, KEY
        load_row D0, D2, LAST_ROW, sp
1:      quarter_rounds A0, B0, C0, D0, A2, B2, C2, D2
        turn    B0, B2, TURN_B, 1
        turn    D0, D2, TURN_D, 3
        quarter_rounds A0, B0, C2, D0, A2, B2, C0, D2
        turn    B0, B2, TURN_B, 3
        turn    D0, D2, TURN_D, 1
        addi    COUNT, COUNT, -1
        bnez    COUNT, 1b

        finish  A0, A2, 0, SIGMA, 0
        finish  B0, B2, 0, KEY, 16
        finish  C0, C2, 16, KEY, 32
        finish  D0, D2, LAST_ROW, sp, 48
        leave_rows A0, A2, B0, B2, C0, C2, D0, D2, LOW, HIGH
end_function chacha20_block

#include "batches.inc"
