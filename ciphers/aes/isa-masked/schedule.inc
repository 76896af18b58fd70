/* The key schedules, in the layout that aes.S describes */

/* Emits the four words of a state that has `byte` at the positions in `places`, and zero elsewhere.
 * `corner` is added in row 0 and column 0. */
.macro sliced_constant byte, places, corner=0
        .irp i, 0, 1, 2, 3
        .set .Lbits, ((\byte >> \i) & 1) | ((\byte >> (\i + 3)) & 2)
        .word   (.Lbits * \places) ^ (((\corner >> \i) & 1) | ((\corner >> (\i + 3)) & 2))
        .endr
.endm

        .section .rodata.aes_constants, "a"
        .balign 4
sbox_constant:
        sliced_constant SBOX_CONSTANT, 0x55555555
round_constants:
        .irp constant, ROUND_CONSTANTS
        sliced_constant SBOX_CONSTANT, 0x01010101, \constant
        .endr
round_constants_end:

#define ROUND_CONSTANT a0

.macro store_key SHARE
        access4 sw, X, 16*\share, KEY
.endm

/* X has been through the S-box. Its last column, rotated, becomes column 0 of an empty state, and
 * the old key is added. T0 must select column 0. */
.macro feed_back SHARE
        scalar4 rotate, X, X, 8 + 6
        scalar4 and, X, X, T0
        add_key \share, X, H, L
        .if \share == 0
        access4 lw, H, 0, ROUND_CONSTANT
        binary4 xor, X, X, H
        .endif
.endm

/* Adds to each column the one `distance` bits below it. T0 must select those that have one. */
.macro add_earlier_columns SHARE, distance
        scalar4 slli, L, X, \distance
        scalar4 and, L, L, T0
        binary4 xor, X, X, L
.endm

/* The S-box takes the whole key, since 16 bytes cost no more than four. Meanwhile that key waits,
 * without the S-box's constant, in the slot of the next. */
function aes_expand
        enter   64, SAVED
        mv      KEY, a0
        la      ROUND_CONSTANT, round_constants
        load_block
        by_share store_key

1:      addi    KEY, KEY, KEY_BYTES
        by_share store_key
        substitute
        li      T0, 0x03030303
        by_share feed_back
        li      T0, 0xfcfcfcfc
        by_share add_earlier_columns, 2
        li      T0, 0xf0f0f0f0
        by_share add_earlier_columns, 4

        la      T0, sbox_constant
        access4 lw, H_0, 0, T0
        binary4 xor, H_0, H_0, X_0
        access4 sw, H_0, 0, KEY
        access4 sw, X_1, 16, KEY
        addi    ROUND_CONSTANT, ROUND_CONSTANT, 16
        la      T0, round_constants_end
        bne     ROUND_CONSTANT, T0, 1b

        forget  t0, t1, t2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
end_function aes_expand

/* A longer key is expanded on columns, and then each round key is sliced. A word that goes through
 * the S-box is column 0 of a state, and so the first register of X. */
#define SCHEDULE KEY
#define WORD_AT(i, share) (KEY_BYTES * ((i) / 4) + 4 * ((i) % 4) + 16 * (share))
#define NEWEST_0 a4
#define NEWEST_1 a5
#define OLD_0 s0
#define OLD_1 s1
#include "../long_keys.inc"

/* The other columns get masks, since the S-box needs them in every bit. */
.macro fill_columns x0, x1, x2, x3, y0, y1, y2, y3
        sample  \x1, \x2, \x3
        mv      \y1, \x1
        mv      \y2, \x2
        mv      \y3, \x3
.endm

        .section .text.aes_substitute_word, "ax"
        .balign 4
aes_substitute_word:
        sw      ra, OUT_SLOT
        fill_columns X_0, X_1
        slice
        substitute
        unslice
        li      T0, SBOX_CONSTANT * 0x01010101
        xor     NEWEST_0, NEWEST_0, T0
        lw      ra, OUT_SLOT
        ret

.macro substitute_newest rotated, constant
        jal     aes_substitute_word
        .if \rotated
        rotate  NEWEST_0, NEWEST_0, 8
        xori    NEWEST_0, NEWEST_0, \constant
        li      T1, 0
        rotate  NEWEST_1, NEWEST_1, 8
        .endif
.endm

.macro define_expand name, key_words
function \name\()_expand
        enter   64, SAVED
        mv      KEY, a0
        expand_words \key_words, a1
        addi    END, KEY, (\key_words + 7) * KEY_BYTES
        j       aes_slice_keys
end_function \name\()_expand
.endm

define_expand aes192, 6
define_expand aes256, 8

/* H_0 is zero for the first key, and then the S-box's constant. */
        .section .text.aes_slice_keys, "ax"
        .balign 4
aes_slice_keys:
        forget  H_0
1:      by_share access_columns, lw, KEY
        slice
        binary4 xor, X_0, X_0, H_0
        by_share store_key
        la      T0, sbox_constant
        access4 lw, H_0, 0, T0
        addi    KEY, KEY, KEY_BYTES
        bne     KEY, END, 1b
        forget  t0, t1, t2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
