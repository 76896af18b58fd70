/* Start-up and the trap vector of the harts that hart_start runs. */
#include "soc.h"

/* Offsets in an element of hart_launches */
#define FUNCTION 0
#define ARGUMENT 4
#define STACK_TOP 8
#define STACK_LIMIT 12

/* Points t0 at this hart's launch. */
.macro find_launch
        csrr    t0, mhartid
        slli    t0, t0, 4
        la      t1, hart_launches
        add     t0, t0, t1
.endm

        .section .text.hart_entry, "ax"
        .balign 4
        .global hart_entry
hart_entry:
        la      t0, hart_trap_vector
        csrw    mtvec, t0
        find_launch
        lw      sp, STACK_TOP(t0)
        lw      tp, STACK_TOP(t0)
        lw      t1, STACK_LIMIT(t0)
        csrw    CSR_STACK_LIMIT, t1
        lw      a0, ARGUMENT(t0)
        lw      t0, FUNCTION(t0)
        jalr    t0
        csrw    CSR_START, zero

hart_trap_vector:
        find_launch
        lw      t0, STACK_TOP(t0)
        tail    report_trap
