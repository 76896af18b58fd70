/* AES on two Boolean shares with Xmask2.
 *
 * The state is four rows, one pair each, as in ise-masked. Here the XORs of MixColumns rotate them,
 * so ShiftRows costs nothing. The schedule holds the round keys as rows: all of share 0, then all
 * of share 1. All keys but the first include the S-box's constant, which MixColumns preserves.
 *
 *   R0..R3  the rows     U, V  temporaries     AFFINE, TIMES2  public matrices     KEY  the schedule
 *
 * Loads and stores take share 0 of two words before their share 1. */
#include "constants.h"
.include "field.inc"
.include "function.inc"
.include "xmask.inc"
.set .Lshares, 2

#define R0 a2
#define R1 a4
#define R2 a6
#define R3 t1
#define U t3
#define U_1 t4
#define V t5
#define V_1 t6
#define AFFINE a0
#define AFFINE_1 a1
#define TIMES2 s0
#define TIMES2_1 s1
#define KEY t0

#define ROWS R0, R1, R2, R3
#define STATE ROWS, a3, a5, a7, t2
#define SAVED s0, s1
#define OUT_SLOT 8(sp)
#define KEY_SHARE (16 * (.Lrounds + 1))

/* `invert` gives x^127, so the S-box's matrix takes the last squaring. */
.macro square_first symbol, x, taps
        field_power .Lsquare, \x, 2
        byte_circulant \symbol, .Lsquare, \taps
.endm

.macro square_last symbol, x, taps
        byte_circulant .Lroot, \x, \taps
        field_power \symbol, .Lroot, 2
.endm

        .section .rodata.aes_matrices, "a"
        .balign 4
matrices:
        field_matrix field_product, 2
        field_matrix square_first, SBOX_TAPS
        field_matrix square_last, INVERSE_SBOX_TAPS
#define FORWARD 8
#define INVERSE 16

.macro block access, base, registers:vararg
        .set .Lword, 0
        .irp register, \registers
        \access \register, .Lword(\base)
        .set .Lword, .Lword + 4
        .endr
.endm

/* Columns to rows, and back */
.macro transpose
        mask.b.packo U, R0, R1
        mask.b.packo V, R2, R3
        mask.b.packe R0, R0, R1
        mask.b.packe R1, R2, R3
        mask.b.packo R2, R0, R1
        mask.b.packe R0, R0, R1
        mask.b.packe R1, U, V
        mask.b.packo R3, U, V
.endm

/* x^127 in two rows at once */
.macro invert x, y
        mask.f.sqrmul U, \x, \x, 1      /* x^3 */
        mask.f.sqrmul V, \y, \y, 1
        mask.f.sqrmul \x, U, \x, 1      /* x^7 */
        mask.f.sqrmul \y, V, \y, 1
        mask.f.sqrmul U, U, U, 2        /* x^15 */
        mask.f.sqrmul V, V, V, 2
        mask.f.sqrmul \x, U, \x, 3
        mask.f.sqrmul \y, V, \y, 3
.endm

.macro invert_rows
        invert  R0, R1
        invert  R2, R3
.endm

.macro affine
        .irp row, ROWS
        mask.f.aff \row, \row, AFFINE
        .endr
.endm

.macro add_to_rows x, y, round, row, step
        lw      U, 16 * \round + 4 * \row(KEY)
        lw      V, 16 * \round + 4 * \row + 4(KEY)
        lw      U_1, 16 * \round + 4 * \row + KEY_SHARE(KEY)
        lw      V_1, 16 * \round + 4 * \row + 4 + KEY_SHARE(KEY)
        mask.b.rorxor \x, \x, U, \row * \step % 32
        mask.b.rorxor \y, \y, V, (\row + 1) * \step % 32
.endm

/* Each row is first rotated by `step` more than the one before. */
.macro add_key round, step
        add_to_rows R0, R1, \round, 0, \step
        add_to_rows R2, R3, \round, 2, \step
.endm

/* The same before MixColumns, whose rows are then a to d. The comments ignore rotations. */
.macro mix_columns step
        mask.b.rorxor U, R1, R0, \step          /* a + b */
        mask.b.rorxor V, R3, R2, \step          /* c + d */
        mask.b.rorxor R2, R2, R0, 2 * \step     /* a + c */
        mask.b.rorxor R1, V, R1, \step          /* b + c + d */
        mask.b.rorxor R3, R3, U, 3 * \step      /* a + b + d */
        mask.f.aff R0, U, TIMES2
        mask.b.rorxor R0, R1, R0, \step
        mask.f.aff R1, V, TIMES2
        mask.f.aff R2, R2, TIMES2
        mask.b.xor U, U, R2                     /* row 0 + row 1 of the result */
        mask.b.rorxor V, V, R2, 2 * \step       /* row 2 + row 3 */
        mask.b.rorxor R2, R1, R3, 2 * \step
        mask.b.xor R1, R0, U
        mask.b.xor R3, R2, V
.endm

/* InvMixColumns is MixColumns after this, on rows 0 and 2 and on rows 1 and 3. */
.macro add_quadruple x, y
        mask.b.xor U, \x, \y
        mask.f.aff U, U, TIMES2
        mask.f.aff U, U, TIMES2
        mask.b.xor \x, \x, U
        mask.b.xor \y, \y, U
.endm

.macro load_affine matrix
        lw      AFFINE, \matrix(AFFINE_1)
        lw      AFFINE_1, \matrix + 4(AFFINE_1)
.endm

.macro begin_block matrix
        enter   16, SAVED, a0
        mv      KEY, a2
        block   lw, a1, STATE
        la      AFFINE_1, matrices
        block   lw, AFFINE_1, TIMES2, TIMES2_1
        load_affine \matrix
        transpose
.endm

/* An addition of two cleared pairs clears a third. */
.macro forget_pairs
        forget  U, U_1
        .irp pair, V, ROWS
        mask.a.add \pair, U, U
        .endr
.endm

.macro end_block
        lw      a0, OUT_SLOT
        transpose
        block   sw, a0, STATE
        forget_pairs
        leave   16, SAVED
.endm

.macro define_blocks name, rounds
        .set .Lrounds, \rounds
function \name\()_encrypt
        begin_block FORWARD
        .set .Lround, 0
        .rept \rounds
        add_key .Lround, 0
        invert_rows
        affine
        .set .Lround, .Lround + 1
        .if .Lround < \rounds
        mix_columns 8
        .endif
        .endr
        add_key \rounds, 8
        end_block
end_function \name\()_encrypt

function \name\()_decrypt
        begin_block INVERSE
        add_key \rounds, 0
        .set .Lround, \rounds
        .rept \rounds
        .set .Lround, .Lround - 1
        affine
        invert_rows
        add_key .Lround, 24
        .if .Lround > 0
        add_quadruple R0, R2
        add_quadruple R1, R3
        mix_columns 0
        .endif
        .endr
        end_block
end_function \name\()_decrypt
.endm

define_blocks aes, 10
define_blocks aes192, 12
define_blocks aes256, 14

#include "schedule.inc"
