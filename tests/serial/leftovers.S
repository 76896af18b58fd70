/* With SECRET, fills all that a program can write with words that follow from it. Without, sends all
 * that a program can read, and RAM as the OR of its words. The other harts do the same first. */
#include "arx.h"
#include "soc.h"
#include "uart.h"

#define EACH_REGISTER \
  1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define CSRS mstatus, mtvec, mscratch, mepc, mcause, mtval
#define RAM_END (SOC_RAM + 0x20000)
#define HART_BYTES 256
#define ROOM 0x80001000 /* where the image with the secret ends */

/* Runs `entry` on each of the other harts in turn. */
.macro on_other_harts entry
        csrr    t0, CSR_EXTENSIONS
        srli    t0, t0, EXTENSION_HARTS_SHIFT
        andi    t0, t0, 3
        li      s0, 1
        sll     s0, s0, t0
1:      addi    s0, s0, -1
        beqz    s0, 3f
        la      t0, \entry
        or      t0, t0, s0
        csrw    CSR_START, t0
2:      csrr    t0, CSR_START
        srl     t0, t0, s0
        andi    t0, t0, 1
        beqz    t0, 2b
        j       1b
3:
.endm

.macro unless_arx label
        csrr    t0, CSR_EXTENSIONS
        andi    t0, t0, EXTENSION_ARX
        beqz    t0, \label
        li      s1, SOC_ARX
.endm

        .global _start
#ifdef SECRET
_start: on_other_harts fill_hart
        li      a0, SECRET
        li      t0, ROOM
        li      t1, RAM_END
1:      sw      a0, 0(t0)
        addi    t0, t0, 4
        bltu    t0, t1, 1b

        unless_arx fill_hart
        addi    t0, s1, ARX_DATA
        addi    t1, t0, 8 * ARX_DATA_WORDS
1:      sw      a0, 0(t0)
        addi    t0, t0, 4
        bltu    t0, t1, 1b
        li      t0, ARX_RING_WORDS + (SECRET & 0xff) /* the secret is a legal instruction */
1:      sw      a0, ARX_LOAD(s1)
        addi    t0, t0, -1
        bnez    t0, 1b
        li      t1, ARX_HALT
        sw      t1, ARX_LOAD(s1)
        sw      zero, ARX_START(s1)
1:      lw      t1, ARX_STATUS(s1)
        andi    t1, t1, ARX_STATUS_RUNNING
        bnez    t1, 1b

fill_hart:
        .irp    n, EACH_REGISTER
        li      x\n, SECRET
        .endr
        .irp    csr, CSRS
        csrw    \csr, x1
        .endr
        csrr    t0, mhartid
        beqz    t0, 1f
        mv      t0, x1
        csrw    CSR_START, zero
1:      li      t0, SOC_EXIT
        sw      zero, 0(t0)
1:      j       1b

        .org    0x400
        .fill   (ROOM - SOC_RAM - 0x400) / 4, 4, SECRET
#else
/* Writes this hart's part of `dump`. */
_start: csrw    minstreth, ra
        csrw    mcycleh, sp
        csrr    sp, mhartid
        slli    sp, sp, 8
        la      ra, dump
        add     ra, ra, sp
        csrr    sp, mcycleh
        .irp    n, EACH_REGISTER
        sw      x\n, 4 * \n(ra)
        .endr
        csrr    t0, minstreth
        sw      t0, 4(ra)
        .irp    csr, CSRS
        csrr    t0, \csr
        sw      t0, 128(ra)
        addi    ra, ra, 4
        .endr
        csrr    t0, mhartid
        beqz    t0, 1f
        csrw    CSR_START, zero
1:      on_other_harts _start

        la      s2, dump + 4 * HART_BYTES
        la      a0, end
        li      a1, RAM_END
        jal     or_words
        sw      a2, 0(s2)

        unless_arx send
        addi    a0, s1, ARX_DATA
        addi    a1, a0, 8 * ARX_DATA_WORDS
        jal     or_words
        sw      a2, 4(s2)
        lw      t0, ARX_PC(s1)
        sw      t0, 8(s2)
        /* The ring cannot be read, but the status tells whether each word is legal. */
        li      a0, ARX_RING_WORDS
        li      a2, 0
1:      sw      zero, ARX_STATUS(s1)
        sw      a0, ARX_LOAD_ADDRESS(s1)
        addi    a0, a0, -1
        sw      a0, ARX_START(s1)
        .rept   4
        lw      t0, ARX_STATUS(s1)
        .endr
        or      a2, a2, t0
        bnez    a0, 1b
        sw      a2, 12(s2)

send:   la      a0, dump
        addi    a1, s2, 16
        li      s0, SOC_UART_DATA
1:      lbu     t0, 0(a0)
        sw      t0, 0(s0)
        addi    a0, a0, 1
2:      lw      t0, SOC_UART_STATUS - SOC_UART_DATA(s0)
        andi    t0, t0, UART_SENDING
        bnez    t0, 2b
        bne     a0, a1, 1b
        sw      zero, SOC_EXIT - SOC_UART_DATA(s0)
1:      j       1b

or_words:
        li      a2, 0
1:      lw      t0, 0(a0)
        addi    a0, a0, 4
        or      a2, a2, t0
        bltu    a0, a1, 1b
        ret

dump:   .space  4 * HART_BYTES + 16
end:    .byte   0 /* the image ends within a word */
#endif
