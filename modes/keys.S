/* The functions of keys.h. Share 0 passes through even registers and the others through odd ones,
 * and no two accesses to RAM in a row are to different shares. */
.include "function.inc"
.include "xmask.inc"

#define SHARES a0
#define SIZE a1
#define COUNT a2

/* Gives each share but the first a random word for each of its own, and adds those to the first. */
.macro refresh
        mv      t4, SHARES
        add     t3, SHARES, SIZE
        j       3f
1:      mv      t5, SHARES
        add     t4, t4, SIZE
        mv      t6, t4
2:      rbgsamp t0
        lw      a6, 0(t5)
        addi    t5, t5, 4
        lw      a7, 0(t6)
        xor     a6, a6, t0
        sw      a6, -4(t5)
        xor     a7, t0, a7
        addi    t6, t6, 4
        sw      a7, -4(t6)
        bne     t5, t3, 2b
        forget  t0, a6, a7
3:      addi    COUNT, COUNT, -1
        bgtz    COUNT, 1b
.endm

/* XORs SIZE bytes at `from` into those at t5. Changes both. */
.macro add_bytes from, byte, sum
        add     t3, t5, SIZE
1:      lbu     \byte, 0(\from)
        addi    \from, \from, 1
        lbu     \sum, 0(t5)
        addi    t5, t5, 1
        xor     \sum, \sum, \byte
        sb      \sum, -1(t5)
        bne     t5, t3, 1b
        forget  \byte, \sum
.endm

function tessera_refresh
        refresh
        ret
end_function tessera_refresh

/* The bytes are added to a fresh sharing of zero. */
function tessera_import
        mv      t5, SHARES
        mv      t1, COUNT
1:      add     t3, t5, SIZE
2:      sw      zero, 0(t5)
        addi    t5, t5, 4
        bne     t5, t3, 2b
        addi    t1, t1, -1
        bgtz    t1, 1b
        sltiu   t2, COUNT, 2
        refresh
        mv      t5, SHARES
        add_bytes a3, a6, t1
        beqz    a4, 5f
        beqz    t2, 4f
        mv      t5, SHARES
4:      add_bytes a4, a7, t2
5:      ret
end_function tessera_import

function tessera_export
        add     t3, a3, SIZE
1:      mv      t5, SHARES
        mv      t1, COUNT
        li      a6, 0
2:      lbu     a7, 0(t5)
        add     t5, t5, SIZE
        addi    t1, t1, -1
        xor     a6, a6, a7
        bgtz    t1, 2b
        sb      a6, 0(a3)
        addi    SHARES, SHARES, 1
        addi    a3, a3, 1
        bne     a3, t3, 1b
        forget  a6, a7
        ret
end_function tessera_export

function tessera_wipe
        add     t1, a0, a1
        or      t0, a0, a1
        andi    t0, t0, 3
        bnez    t0, 2f
        beqz    a1, 3f
1:      sw      zero, 0(a0)
        addi    a0, a0, 4
        bne     a0, t1, 1b
2:      bne     a0, t1, 4f
3:      ret
4:      sb      zero, 0(a0)
        addi    a0, a0, 1
        j       2b
end_function tessera_wipe
