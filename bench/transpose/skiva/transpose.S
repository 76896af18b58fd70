/* Transposition with tr2l and tr2h. A stage interleaves each row with the one half the rows further
 * on, and splits the work in two. Each half is finished before the next, so sixteen rows fit in
 * registers and every word is stored once.
 *
 *   t0..t6, a2..a5, s0..s4  rows
 *   a6, a7                  temporaries */
.include "function.inc"
.include "xskiva.inc"
#include "one_word.inc"

#define EIGHT t0, t1, t2, t3, t4, t5, t6, a2
#define SAVED s0, s1, s2, s3, s4

.macro kernel size
function transpose_\size\()x\size
        .set .Lsize, \size
        .set .Lslice, 0
.endm

/* The first stage, or the half of it that `op` gives. Two rows at a time hide the loads' delay. */
.macro load op, offset, first, second, rest:vararg
        lw      \first, \offset(a1)
        lw      a6, \offset + 2 * .Lsize(a1)
        lw      \second, \offset + 4(a1)
        lw      a7, \offset + 4 + 2 * .Lsize(a1)
        \op     \first, a6, \first
        \op     \second, a7, \second
        .ifnb \rest
        load    \op, \offset+8, \rest
        .endif
.endm

/* Stores the next slices, which lie side by side in `row`. */
.macro store row
        .set .Lshift, 0
        .rept 32 / .Lsize
        .if .Lslice < .Lsize
                store_slice \row
        .endif
        .set .Lshift, .Lshift + .Lsize
        .set .Lslice, .Lslice + 1
        .endr
.endm

.macro store_slice row
        .if .Lsize == 32
        sw      \row, 4 * .Lslice(a0)
        .exitm
        .elseif .Lshift + .Lsize == 32
        srli    a7, \row, .Lshift
        .elseif .Lsize == 16
        pack    a7, \row, zero
        .elseif .Lshift == 0
        andi    a7, \row, (1 << .Lsize) - 1
        .else
        srli    a7, \row, .Lshift
        andi    a7, a7, (1 << .Lsize) - 1
        .endif
        sw      a7, 4 * .Lslice(a0)
.endm

/* Leaves the result in `spare` and `high`, so that `low` is the next spare. */
.macro interleave spare, low, high
        tr2l    \spare, \high, \low
        tr2h    \high, \high, \low
.endm

.macro finish_2 spare, r0, r1
        interleave \spare, \r0, \r1
        store   \spare
        store   \r1
.endm

.macro finish_4 spare, r0, r1, r2, r3
        interleave \spare, \r0, \r2
        interleave \r0, \r1, \r3
        finish_2 \r1, \spare, \r0
        finish_2 \r1, \r2, \r3
.endm

.macro finish_8 spare, r0, r1, r2, r3, r4, r5, r6, r7
        interleave \spare, \r0, \r4
        interleave \r0, \r1, \r5
        interleave \r1, \r2, \r6
        interleave \r2, \r3, \r7
        finish_4 \r3, \spare, \r0, \r1, \r2
        finish_4 \r3, \r4, \r5, \r6, \r7
.endm

.macro finish_16 spare, r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15
        interleave \spare, \r0, \r8
        interleave \r0, \r1, \r9
        interleave \r1, \r2, \r10
        interleave \r2, \r3, \r11
        interleave \r3, \r4, \r12
        interleave \r4, \r5, \r13
        interleave \r5, \r6, \r14
        interleave \r6, \r7, \r15
        finish_8 \r7, \spare, \r0, \r1, \r2, \r3, \r4, \r5, \r6
        finish_8 \r7, \r8, \r9, \r10, \r11, \r12, \r13, \r14, \r15
.endm

/* Rows of at most 16 bits need no tr2h. */
kernel 2
        lw      t0, 0(a1)
        lw      t1, 4(a1)
        tr2l    t0, t1, t0
        store   t0
        li      a0, 0
        ret
end_function transpose_2x2

kernel 4
        load    tr2l, 0, t0, t1
        tr2l    t0, t1, t0
        store   t0
        li      a0, 0
        ret
end_function transpose_4x4

kernel 8
        load    tr2l, 0, t0, t1, t2, t3
        tr2l    t0, t2, t0
        tr2l    t1, t3, t1
        finish_2 a6, t0, t1
        li      a0, 0
        ret
end_function transpose_8x8

kernel 16
        load    tr2l, 0, EIGHT
        finish_8 a6, EIGHT
        li      a0, 0
        ret
end_function transpose_16x16

kernel 32
        enter   32, SAVED
        .irp op, tr2l, tr2h
        load    \op, 0, EIGHT, a3, a4, a5, SAVED
        finish_16 a6, EIGHT, a3, a4, a5, SAVED
        .endr
        li      a0, 0
        leave   32, SAVED
end_function transpose_32x32
