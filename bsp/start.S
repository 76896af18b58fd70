/* Start-up and the trap vector. The image runs where it was loaded, so .data needs no copy.
 * Nothing is addressed through gp, which leaves it to assembly that saves it. */
#include "soc.h"

#define SECOND_TRAP_STATUS 254

        .section .text.start, "ax"
        .global _start
_start:
        la      t0, trap_vector
        csrw    mtvec, t0
        la      sp, __stack
        la      tp, __tls_base
        la      t0, __heap_start
        csrw    CSR_STACK_LIMIT, t0

        la      t0, __bss_start
        la      t1, __bss_end
1:      andi    t2, t0, 3
        beqz    t2, 3f
        sb      zero, 0(t0)
        addi    t0, t0, 1
        j       1b
2:      sw      zero, 0(t0)
        addi    t0, t0, 4
3:      bltu    t0, t1, 2b

        call    __libc_init_array
        li      a0, 0
        la      a1, no_arguments
        call    main
        tail    exit

/* The stack pointer may be what went wrong, and the program will not continue. report_trap takes
 * the top of the hart's stack in t0. */
trap_vector:
        la      t0, __stack
        .global report_trap
report_trap:
        csrw    CSR_STACK_LIMIT, zero
        mv      sp, t0
        la      t0, second_trap
        csrw    mtvec, t0
        csrr    a0, mcause
        csrr    a1, mepc
        csrr    a2, mtval
        tail    trap_handler

/* The handler trapped too, so its code is damaged: end the run without calling anything. */
second_trap:
        li      t0, SOC_EXIT
        li      t1, SECOND_TRAP_STATUS
        sw      t1, 0(t0)
1:      j       1b

        .global wipe_and_exit
wipe_and_exit:
        la      t0, __wiped_start
        la      t1, __stack
1:      .irp offset, 0, 4, 8, 12
        sw      zero, \offset(t0)
        .endr
        addi    t0, t0, 16
        bltu    t0, t1, 1b
        tail    _exit

no_arguments:
        .word   0
