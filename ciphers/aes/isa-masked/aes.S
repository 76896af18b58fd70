/* AES on two Boolean shares, bitsliced, with base instructions and rbgsamp.
 *
 * A share of the state is four words. Word i holds bits i and i + 4 of every byte: those of row r
 * and column c are at positions 8 r + 2 c and 8 r + 2 c + 1. So a rotation moves whole rows, and
 * halves.inc parts a word into two slices. registers.inc has the register map.
 *
 * A round key is share 0 and then share 1 in that layout. All but the first include the S-box's
 * constant, which ShiftRows and MixColumns leave as it is.
 *
 * Linear steps do all of share 0 before share 1, which keeps the shares of a word apart on the
 * operand ports, the result lane and the bus. */
#include "constants.h"
#include "halves.inc"
#include "sbox.inc"
.include "function.inc"
.include "xmask.inc"
.set .Lshares, 2

#define KEY_BYTES 32
#define OUT_SLOT 60(sp)

/* Swaps the bits of b under `select` with those of a that lie `distance` higher. b may be a. */
.macro swap_bits a, b, distance, select, t
        srli    \t, \a, \distance
        xor     \t, \t, \b
        and     \t, \t, \select
        xor     \b, \b, \t
        slli    \t, \t, \distance
        xor     \a, \a, \t
.endm

.macro load_slicing_masks
        li      T0, 0x55555555
        li      T1, 0x33333333
        li      T2, 0x0f0f0f0f
.endm

.macro swap_by_1 SHARE
        swap_bits \x0, \x1, 1, T0, \l0
        swap_bits \x2, \x3, 1, T0, \l1
.endm

.macro swap_by_2 SHARE
        swap_bits \x0, \x2, 2, T1, \l0
        swap_bits \x1, \x3, 2, T1, \l1
.endm

.macro swap_by_4 SHARE
        swap_bits \x0, \x1, 4, T2, \l0
        swap_bits \x2, \x3, 4, T2, \l1
.endm

.macro access_columns SHARE, op, base
        access4 \op, \x0, \x2, \x1, \x3, 16*\share, \base
.endm

.macro slice
        load_slicing_masks
        by_share swap_by_4
        by_share swap_by_2
        by_share swap_by_1
.endm

.macro unslice
        load_slicing_masks
        by_share swap_by_1
        by_share swap_by_2
        by_share swap_by_4
.endm

.macro load_block
        by_share access_columns, lw, a1
        slice
.endm

.macro store_block
        lw      a0, OUT_SLOT
        unslice
        by_share access_columns, sw, a0
.endm

.macro add_key SHARE
        access4 lw, L, 16*\share, KEY
        binary4 xor, X, X, L
.endm

.macro swap_columns SHARE, distance
        .irp word, X
        swap_bits \word, \word, \distance, T0, \l0
        .endr
.endm

/* ShiftRows is these two steps in turn, and its inverse the same in reverse. */
.macro swap_adjacent_columns
        li      T0, 0x33003300
        by_share swap_columns, 2
.endm

.macro swap_distant_columns
        li      T0, 0x030f0c00
        by_share swap_columns, 4
.endm

/* z = z + 2 u in every byte, destroying u. T0 must select the even bits. */
.macro add_double z0, z1, z2, z3, u0, u1, u2, u3
        xor     \z1, \z1, \u0
        xor     \z2, \z2, \u1
        xor     \z3, \z3, \u2
        srli    \u0, \u3, 1
        and     \u0, \u0, T0            /* bit 7, which returns to bits 0, 1 and 3 */
        xor     \u3, \u3, \u0
        and     \u3, \u3, T0
        slli    \u3, \u3, 1             /* bit 3 + bit 7, the new bit 4 */
        binary4 xor, \z0, \z0, \z1, \z3, \z0, \z0, \z1, \z3, \u3, \u0, \u0, \u0
.endm

/* With u = row r + row r+1, row r becomes 2 u + row r+1 + u two rows on. */
.macro mix_columns SHARE
        scalar4 rotate, L, X, 8
        binary4 xor, H, X, L
        scalar4 rotate, X, H, 16
        binary4 xor, X, X, L
        add_double X, H
.endm

/* InvMixColumns is MixColumns after adding 4 (row r + row r+2) to each row r. */
.macro prepare_inverse_mix SHARE
        scalar4 rotate, H, X, 16
        binary4 xor, H, H, X
        unary4  li, L, 0, 0, 0, 0
        add_double L, H
        add_double X, L
.endm

.macro begin_encrypt rounds
        enter   64, SAVED, a0
        addi    END, KEY, \rounds * KEY_BYTES
.endm

.macro begin_decrypt rounds
        enter   64, SAVED, a0
        mv      END, KEY
        addi    KEY, KEY, \rounds * KEY_BYTES
.endm

/* Longer keys differ only in where the loop ends. */
.macro define_entry name, direction, rounds
function \name\()_\direction
        begin_\direction \rounds
        j       .Lrounds_to_\direction
end_function \name\()_\direction
.endm

.irp direction, encrypt, decrypt
define_entry aes192, \direction, 12
define_entry aes256, \direction, 14
.endr

function aes_encrypt
        begin_encrypt 10
.Lrounds_to_encrypt:
        load_block
        j       2f

1:      li      T0, 0x55555555
        by_share mix_columns
2:      by_share add_key
        substitute
        swap_adjacent_columns
        swap_distant_columns
        addi    KEY, KEY, KEY_BYTES
        bne     KEY, END, 1b

        by_share add_key
        store_block
        forget  t1, t2, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
end_function aes_encrypt

function aes_decrypt
        begin_decrypt 10
.Lrounds_to_decrypt:
        load_block
        by_share add_key
        j       2f

1:      li      T0, 0x55555555
        by_share prepare_inverse_mix
        by_share mix_columns
2:      swap_distant_columns
        swap_adjacent_columns
        inverse_substitute
        addi    KEY, KEY, -KEY_BYTES
        by_share add_key
        bne     KEY, END, 1b

        store_block
        forget  t1, t2, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
end_function aes_decrypt

#include "schedule.inc"
