/* AES on two Boolean shares with Xmask.
 *
 * The state is four rows, one pair each, so that ShiftRows is three rotations and MixColumns and
 * the S-box work on four bytes at once. The schedule holds the round keys as rows too: all of share 0,
 * and then all of share 1.
 *
 *   R0..R3      the rows                       U, V, W, Z  temporaries
 *   POWER4, POWER16, AFFINE, TIMES2            public matrices for mask.f.aff
 *   a0  0x63636363     a1  the round key       t0  where the loop ends
 *
 * Share 0 stays in even registers and share 1 in odd ones. Loads and stores take share 0 of
 * several words before their share 1, so the shares of a word are never neighbours on the bus. */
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
#define V t5
#define W s0
#define Z s2
#define POWER4 s4
#define POWER16 s6
#define AFFINE s8
#define TIMES2 s10

#define ROWS R0, R1, R2, R3
#define ROWS_1 a3, a5, a7, t2
#define TEMPORARIES U, V, W, Z
#define TEMPORARIES_1 t4, t6, s1, s3
#define W_1 s1
#define Z_1 s3

#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define OUT_SLOT 48(sp)
#define CONSTANT a0
#define KEY a1
#define END t0
#define KEY_SHARE (16 * (.Lrounds + 1))

        .section .rodata.aes_matrices, "a"
        .balign 4
matrices:
        field_matrix field_power, 4
        field_matrix field_power, 16
        field_matrix field_product, 2
        field_matrix byte_circulant, SBOX_TAPS
        field_matrix byte_circulant, INVERSE_SBOX_TAPS
#define FORWARD 24
#define INVERSE 32

.macro words access, offset, base, registers:vararg
        .set .Lword, \offset
        .irp register, \registers
        \access \register, .Lword(\base)
        .set .Lword, .Lword + 4
        .endr
.endm

/* Swaps the bits of b under `select` with those of a that lie `distance` higher, in two pairs of
 * rows at once, which hides the latency of the AND. */
.macro swap_bits a, b, c, d, distance, select
        mask.b.srli U, \a, \distance
        mask.b.srli V, \c, \distance
        mask.b.xor  U, U, \b
        mask.b.xor  V, V, \d
        mask.b.and  U, U, \select
        mask.b.and  V, V, \select
        mask.b.xor  \b, \b, U
        mask.b.xor  \d, \d, V
        mask.b.slli U, U, \distance
        mask.b.slli V, V, \distance
        mask.b.xor  \a, \a, U
        mask.b.xor  \c, \c, V
.endm

/* Columns to rows, and back. A public word c is the sharing (c, 0). */
.macro transpose midway
        li      W_1, 0
        li      W, 0x0000ffff
        swap_bits R0, R2, R1, R3, 16, W
        \midway
        li      W, 0x00ff00ff
        swap_bits R0, R1, R2, R3, 8, W
.endm

/* x^254 in two rows at once, as x^240 x^14: four products, the fewest there can be. */
.macro invert x, y
        mask.f.sqr U, \x
        mask.f.sqr W, \y
        mask.f.mul \x, \x, U            /* x^3 */
        mask.f.mul \y, \y, W
        mask.f.aff V, \x, POWER4        /* x^12 */
        mask.f.aff Z, \y, POWER4
        mask.f.mul \x, \x, V            /* x^15 */
        mask.f.mul \y, \y, Z
        mask.f.mul U, U, V              /* x^14 */
        mask.f.mul W, W, Z
        mask.f.aff \x, \x, POWER16
        mask.f.aff \y, \y, POWER16
        mask.f.mul \x, \x, U
        mask.f.mul \y, \y, W
.endm

/* The S-box without its constant */
.macro substitute
        invert  R0, R1
        invert  R2, R3
        affine
.endm

.macro affine
        .irp row, ROWS
        mask.f.aff \row, \row, AFFINE
        .endr
.endm

.macro add_constant rows:vararg
        .irp row, \rows
        xor     \row, \row, CONSTANT
        .endr
.endm

.macro shift_rows step
        mask.b.rori R1, R1, \step
        mask.b.rori R2, R2, 16
        mask.b.rori R3, R3, 32 - \step
.endm

.macro add_key offset
        words   lw, \offset, KEY, TEMPORARIES
        words   lw, \offset + KEY_SHARE, KEY, TEMPORARIES_1
        mask.b.xor R0, R0, U
        mask.b.xor R1, R1, V
        mask.b.xor R2, R2, W
        mask.b.xor R3, R3, Z
.endm

/* W must hold 2 (R0 + R2). Rows 1 and 3 of the result are made from rows 0 and 2, so two XORs add
 * the S-box's constant to all four; MixColumns leaves a constant state as it is. */
.macro mix_columns
        mask.b.xor U, R0, R1
        mask.b.xor V, R2, R3
        mask.b.xor R1, R1, V
        mask.b.xor R3, R3, U
        mask.f.aff Z, U, TIMES2
        mask.b.xor R0, R1, Z
        mask.f.aff Z, V, TIMES2
        mask.b.xor R2, R3, Z
        add_constant R0, R2
        mask.b.xor U, U, W
        mask.b.xor V, V, W
        mask.b.xor R1, R0, U
        mask.b.xor R3, R2, V
.endm

.macro double_even_rows
        mask.b.xor W, R0, R2
        mask.f.aff W, W, TIMES2
.endm

/* InvMixColumns is MixColumns after this step, which leaves R0 + R2 unchanged. */
.macro prepare_inverse_mix
        mask.f.aff U, W, TIMES2
        mask.b.xor R0, R0, U
        mask.b.xor R2, R2, U
        mask.b.xor V, R1, R3
        mask.f.aff V, V, TIMES2
        mask.f.aff V, V, TIMES2
        mask.b.xor R1, R1, V
        mask.b.xor R3, R3, V
.endm

.macro load_matrices affine
        la      t0, matrices
        words   lw, 0, t0, s4, s5, s6, s7
        words   lw, \affine, t0, s8, s9
.endm

.macro load_block
        words   lw, 0, a1, ROWS, ROWS_1
.endm

.macro begin_block affine, first_key, last_key
        enter   64, SAVED, a0
        load_matrices \affine
        words   lw, 16, t0, s10, s11
        addi    END, a2, \last_key
        addi    a0, a2, \first_key
        load_block
        mv      KEY, a0
        li      CONSTANT, SBOX_CONSTANT * 0x01010101
        transpose
.endm

.macro end_block
        lw      a0, OUT_SLOT
        transpose
        words   sw, 0, a0, ROWS, ROWS_1
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
.endm

.macro inverse_substitute
        shift_rows 24
        affine
        invert  R0, R1
        invert  R2, R3
.endm

.macro define_blocks name, rounds
        .set .Lrounds, \rounds
function \name\()_encrypt
        begin_block FORWARD, 0, (16 * (\rounds - 1))
1:      add_key 0
        substitute
        shift_rows 8
        double_even_rows
        mix_columns
        addi    KEY, KEY, 16
        bne     KEY, END, 1b

        add_key 0
        substitute
        shift_rows 8
        add_constant ROWS
        add_key 16
        end_block
end_function \name\()_encrypt

function \name\()_decrypt
        begin_block INVERSE, (16 * (\rounds - 1)), 0
        add_key 16
        add_constant ROWS
1:      inverse_substitute
        add_key 0
        double_even_rows
        prepare_inverse_mix
        mix_columns
        addi    KEY, KEY, -16
        bne     KEY, END, 1b

        inverse_substitute
        add_key 0
        end_block
end_function \name\()_decrypt
.endm

define_blocks aes, 10
define_blocks aes192, 12
define_blocks aes256, 14

#include "schedule.inc"
