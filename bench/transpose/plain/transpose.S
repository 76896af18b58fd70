/* Transposition with RV32I and Zbkb. Byte loads, packs and zips move what they can, which leaves at
 * most three stages of masked swaps among eight rows. Every word is stored once.
 *
 *   ROWS        eight rows; the swaps leave them rotated, which is undone before the stores
 *   a3, a4, s0  temporaries
 *   a5, a6, a7  ones in the odd fields of 1, 2 and 4 units of .Lunit bits */
.include "function.inc"
#include "one_word.inc"

#define ROWS t0, t1, t2, t3, t4, t5, t6, a2

/* Exchanges the odd fields of `low` with the even fields of `high`, which it rotates left. */
.macro swap low, high, units, mask
        rori    \high, \high, 32 - \units * .Lunit
        xor     a3, \low, \high
        and     a3, a3, \mask
        xor     \low, \low, a3
        xor     \high, \high, a3
.endm

.macro swap_4 r0, r1, r2, r3
        swap    \r0, \r2, 2, a6
        swap    \r1, \r3, 2, a6
        swap    \r0, \r1, 1, a5
        swap    \r2, \r3, 1, a5
.endm

/* Transposes each square of 8x8 units, and leaves row r rotated by r units. */
.macro swap_8 r0, r1, r2, r3, r4, r5, r6, r7
        swap    \r0, \r4, 4, a7
        swap    \r1, \r5, 4, a7
        swap    \r2, \r6, 4, a7
        swap    \r3, \r7, 4, a7
        swap_4  \r0, \r1, \r2, \r3
        swap_4  \r4, \r5, \r6, \r7
.endm

/* Calls `action register, index, argument` on each row. */
.macro each_row action, argument, rows:vararg
        .set .Lrow, 0
        .irp row, \rows
        \action \row, .Lrow, \argument
        .set .Lrow, .Lrow + 1
        .endr
.endm

.macro unrotate row, index
        .if \index
        rori    \row, \row, \index * .Lunit
        .endif
.endm

/* Fills a row with four bytes that lie `step` apart. */
.macro load_bytes row, offset, step, spare
        lbu     \row, \offset(a1)
        lbu     a3, \offset + \step(a1)
        lbu     a4, \offset + 2 * \step(a1)
        lbu     \spare, \offset + 3 * \step(a1)
        packh   \row, \row, a3
        packh   a4, a4, \spare
        pack    \row, \row, a4
.endm

/* Nibble j becomes bit j of four items. */
.macro load_nibbles row, offset
        load_bytes \row, \offset, 4, a2
        zip     \row, \row
        zip     \row, \row
.endm

.macro store_field row, shift, bits, slice
        .if \shift
        rori    a3, \row, \shift
        andi    a3, a3, (1 << \bits) - 1
        .else
        andi    a3, \row, (1 << \bits) - 1
        .endif
        sw      a3, 4 * (\slice)(a0)
.endm

function transpose_2x2
        lw      t0, 0(a1)
        lw      t1, 4(a1)
        pack    t0, t0, t1
        zip     t0, t0
        store_field t0, 0, 2, 0
        store_field t0, 2, 2, 1
        li      a0, 0
        ret
end_function transpose_2x2

function transpose_4x4
        load_nibbles t0, 0
        .irp slice, 0, 1, 2, 3
        store_field t0, 4*\slice, 4, \slice
        .endr
        li      a0, 0
        ret
end_function transpose_4x4

function transpose_8x8
        .set .Lunit, 4
        li      a5, 0xf0f0f0f0
        load_nibbles t0, 0
        load_nibbles t1, 16
        swap    t0, t1, 1, a5
        .irp slice, 0, 2, 4, 6
        store_field t0, 4*\slice, 8, \slice
        store_field t1, 4*\slice+4, 8, \slice+1
        .endr
        li      a0, 0
        ret
end_function transpose_8x8

/* Each row interleaves two items. Two rows at a time hide the loads' delay. */
.macro load_pairs offset, first, second, rest:vararg
        lw      \first, \offset(a1)
        lw      a3, \offset + 4(a1)
        lw      \second, \offset + 8(a1)
        lw      a4, \offset + 12(a1)
        pack    \first, \first, a3
        pack    \second, \second, a4
        zip     \first, \first
        zip     \second, \second
        .ifnb \rest
        load_pairs \offset+16, \rest
        .endif
.endm

.macro store_halves row, index, unused
        unrotate \row, \index
        pack    a3, \row, zero
        srli    a4, \row, 16
        sw      a3, 4 * \index(a0)
        sw      a4, 4 * \index + 32(a0)
.endm

function transpose_16x16
        .set .Lunit, 2
        li      a5, 0xcccccccc
        li      a6, 0xf0f0f0f0
        li      a7, 0xff00ff00
        load_pairs 0, ROWS
        swap_8  ROWS
        each_row store_halves, 0, ROWS
        li      a0, 0
        ret
end_function transpose_16x16

.macro load_column row, index, byte
        load_bytes \row, 4*\index+\byte, 32, s0
.endm

.macro store_word row, index, byte
        unrotate \row, \index
        sw      \row, 4 * \index + 32 * \byte(a0)
.endm

function transpose_32x32
        .set .Lunit, 1
        enter   16, s0
        li      a5, 0xaaaaaaaa
        li      a6, 0xcccccccc
        li      a7, 0xf0f0f0f0
        .irp byte, 0, 1, 2, 3
        each_row load_column, \byte, ROWS
        swap_8  ROWS
        each_row store_word, \byte, ROWS
        .endr
        li      a0, 0
        leave   16, s0
end_function transpose_32x32
