/* The schedule of AES-128 runs forwards on columns, where the S-box is cheap, and keeps only each
 * round's word T = SubWord(RotWord(w3)) + Rcon. Then it runs backwards on rows, where a round is
 *
 *   row = row + (row << 8) + the row's byte of T
 *
 * so only the last round key is transposed. T waits in the slot of the key that it leads back to. */
#define SAVED_BY_EXPAND s0, s1, s2, s3, s4, s5, s6, s7, s8, s9

/* Z holds the last round's T, whose stores fill the two stalls of a lone inversion. */
.macro expand_forwards round, constant
        mask.b.rori W, R3, 8
        mask.f.sqr U, W
        mask.f.mul W, W, U
        .if \round > 0
        sw      Z, 16 * (\round - 1)(a0)
        .endif
        mask.f.aff V, W, POWER4
        mask.f.mul W, W, V
        mask.f.mul U, U, V
        mask.f.aff W, W, POWER16
        mask.f.mul W, W, U
        .if \round > 0
        sw      Z_1, 16 * (\round - 1) + KEY_SHARE(a0)
        .endif
        mask.f.aff Z, W, AFFINE
        xor     Z, Z, t0
        xori    Z, Z, \constant
        mask.b.xor R0, R0, Z
        mask.b.xor R1, R1, R0
        mask.b.xor R2, R2, R1
        mask.b.xor R3, R3, R2
.endm

.macro step_back row, byte
        mask.b.xor  \byte, \byte, \row
        mask.b.slli \row, \row, 8
        mask.b.xor  \row, \row, \byte
.endm

.macro load_bytes offset, registers:vararg
        .set .Lbyte, \offset
        .irp register, \registers
        lbu     \register, .Lbyte(a0)
        .set .Lbyte, .Lbyte + 1
        .endr
.endm

/* RAM reads the whole word for a byte, so the stores of the last key keep T's two shares apart. */
.macro expand_backwards round
        load_bytes 16 * \round, TEMPORARIES
        words   sw, 16 * (\round + 1), a0, ROWS
        load_bytes 16 * \round + KEY_SHARE, TEMPORARIES_1
        words   sw, 16 * (\round + 1) + KEY_SHARE, a0, ROWS_1
        step_back R0, U
        step_back R1, V
        step_back R2, W
        step_back R3, Z
.endm

.macro store_last_share
        sw      Z_1, 16 * 9 + KEY_SHARE(a0)
.endm

        .set .Lrounds, 10
function aes_expand
        enter   48, SAVED_BY_EXPAND
        load_matrices FORWARD
        load_block
        li      t0, SBOX_CONSTANT * 0x01010101
        .set .Lround, 0
        .irp constant, ROUND_CONSTANTS
        expand_forwards .Lround, \constant
        .set .Lround, .Lround + 1
        .endr

        sw      Z, 16 * 9(a0)
        transpose store_last_share
        .irp round, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
        expand_backwards \round
        .endr
        words   sw, 0, a0, ROWS
        words   sw, KEY_SHARE, a0, ROWS_1
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   48, SAVED_BY_EXPAND
end_function aes_expand

/* A longer key is expanded on columns, and then each round key is transposed. */
#define SCHEDULE a0
#define WORD_AT(i, share) (4 * (i) + KEY_SHARE * (share))
#define NEWEST_0 W
#define NEWEST_1 W_1
#define OLD_0 Z
#define OLD_1 Z_1
#include "../long_keys.inc"

.macro substitute_newest rotated, constant
        .if \rotated
        mask.b.rori W, W, 8
        .endif
        mask.f.sqr U, W
        mask.f.mul W, W, U
        mask.f.aff V, W, POWER4
        mask.f.mul W, W, V
        mask.f.mul U, U, V
        mask.f.aff W, W, POWER16
        mask.f.mul W, W, U
        mask.f.aff W, W, AFFINE
        xor     W, W, t0
        .if \constant
        xori    W, W, \constant
        .endif
.endm

.macro define_expand name, key_words
        .set .Lrounds, \key_words + 6
function \name\()_expand
        enter   48, SAVED_BY_EXPAND
        load_matrices FORWARD
        li      t0, SBOX_CONSTANT * 0x01010101
        expand_words \key_words, a1
        addi    END, a0, KEY_SHARE
1:      words   lw, 0, a0, ROWS
        words   lw, KEY_SHARE, a0, ROWS_1
        transpose
        words   sw, 0, a0, ROWS
        words   sw, KEY_SHARE, a0, ROWS_1
        addi    a0, a0, 16
        bne     a0, END, 1b
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   48, SAVED_BY_EXPAND
end_function \name\()_expand
.endm

define_expand aes192, 6
define_expand aes256, 8
