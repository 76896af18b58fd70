/* The program that test_debug.py stops and steps. Its labels are where the tests enter it. */
.include "xmask.inc"

        .text
        .global main
main:   li      t0, 1200
        li      t1, 34
        mask.b.mask a2, t0
        mask.b.mask a4, t1
masked: mask.b.add a2, a2, a4
        mask.b2a a2, a2
        mask.a2b a2, a2
        mask.b.unmask a0, a2
        divu    a0, a0, t1
        ret

/* No instruction here can be repeated or left out unnoticed. */
counting:
        mask.b.add a2, a2, a4
        mask.b.add a2, a2, a4
        mask.b2a a2, a2
        mask.a2b a2, a2
        addi    s1, s1, 1
        divu    t2, s1, t1
        j       counting

flow:   beqz    zero, 1f
        nop
1:      ecall
handler:
        j       handler

spinning:
        li      a0, '@'
        call    uart_put
        li      a0, '\n'
        call    uart_put
        j       handler

/* What only debug mode may do */
outside:
        lw      t0, 0x400(zero)
        sw      t0, 0x408(zero)
        csrr    t0, 0x7b0
        csrw    0x7b1, t0
        .word   0x7b200073      /* dret */
        jr      t1

/* Collects the causes in s1, and exits after the failed fetch. */
record: csrr    t2, mcause
        slli    s1, s1, 4
        or      s1, s1, t2
        csrr    t2, mepc
        beq     t2, t1, 1f
        addi    t2, t2, 4
        csrw    mepc, t2
        mret
1:      tail    _exit

words:  .word   0x11223344, 0x55667788, 0x99aabbcc
