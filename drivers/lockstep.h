/* Makes a lockstep variant of an assembly source that uses function.inc:
 *
 *   #define LOCKSTEP_HARTS 2
 *   #include "lockstep.h"
 *   #include "../plain/aes.S"
 *
 * A fault in hart 0 just before composing or after releasing cannot be caught. So the whole program
 * enters lockstep before main, and each function only checks that it still is so composed. */
#ifndef TESSERA_LOCKSTEP_H
#define TESSERA_LOCKSTEP_H

#include "../bsp/trap.h"
#include "compose.h"

// clang-format off
.include "function.inc"

/* This runs before a program's own constructors. With several variants, that of most harts is
 * first, and the others find its work done. */
#if LOCKSTEP_HARTS == 4
        .section .init_array.00001, "aw"
#elif LOCKSTEP_HARTS == 2
        .section .init_array.00002, "aw"
#else
#error "LOCKSTEP_HARTS must be 2 or 4"
#endif
        .balign 4
        .word   start_lockstep

        .section .text.start_lockstep, "ax"
        .balign 4
start_lockstep:
        csrr    t0, CSR_EXTENSIONS
        andi    t0, t0, 3 << EXTENSION_HARTS_SHIFT
        beqz    t0, 1f                  /* A single core lacks the next CSR; the driver says why. */
        csrr    t0, CSR_COMPOSE
        beqz    t0, 1f
        ret
1:      li      a0, LOCKSTEP_HARTS
        tail    compose_lockstep_enter

/* A hart that was left out of the composition can read the same CSRs, hence mhartid. */
.macro lockstep_function name
        function \name
        csrr    t0, CSR_COMPOSE
        csrr    t1, CSR_MODE
        csrr    t2, mhartid
        sltiu   t0, t0, LOCKSTEP_HARTS
        srli    t1, t1, 1               /* 1 in redundant mode, else 0 */
        or      t0, t0, t2
        bgeu    t0, t1, .Lunprotected_\name
.endm

.macro end_lockstep_function name
.Lunprotected_\name:
        refuse(REFUSED_NO_LOCKSTEP)
        end_function \name
.endm
// clang-format on

#define function lockstep_function
#define end_function end_lockstep_function

#endif
