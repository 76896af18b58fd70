/* The functions of compose.h. Each keeps registers in a frame that has a slot for every number. */
#include "compose.h"
#include "harts.h"
#include "trap.h"
.include "function.inc"
.include "registers.inc"

#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7
#define TEMPORARIES t0, t1, t2, t3, t4, t5, t6
#define KEPT gp, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define ALL ra, KEPT, TEMPORARIES, ARGUMENTS
#define FRAME 128
#define ROW (4 * MAX_HARTS)

/* SEC: any two registers may hold the shares of a secret. So a zero separates each value from the
 * next on the buses, and from what its slot or register held before; and no copy stays behind. */
.macro save registers:vararg
        addi    sp, sp, -FRAME
        .irp register, \registers
        sw      zero, 4 * .Lnumber_\register(sp)
        sw      \register, 4 * .Lnumber_\register(sp)
        .endr
.endm

.macro restore registers:vararg
        .irp register, \registers
        li      \register, 0
        lw      \register, 4 * .Lnumber_\register(sp)
        sw      zero, 4 * .Lnumber_\register(sp)
        .endr
        addi    sp, sp, FRAME
.endm

/* Points t0 at the place for this hart's stack pointer. In redundant mode, that is hart 0's. */
.macro find_parked_sp
        csrr    t0, mhartid
        slli    t0, t0, 2
        la      t1, parked_sp
        add     t0, t0, t1
.endm

/* Makes the write to CSR_COMPOSE that replaces a lane's registers, and then sets them all. */
.macro carry_registers_over write:vararg
        find_parked_sp
        sw      sp, 0(t0)
        \write
        find_parked_sp
        lw      sp, 0(t0)
        restore ALL
.endm

.macro refuse_unless reason, branch:vararg
        \branch, .Laccepted\@
        refuse(\reason)
.Laccepted\@:
.endm

/* The hardware would take a 0 for a release, and another hart's request for an offer. */
.macro check_request harts
        addi    t0, \harts, -2
        andi    t0, t0, ~2
        refuse_unless REFUSED_BAD_COMPOSITION, beqz t0
        csrr    t0, CSR_EXTENSIONS
        srli    t0, t0, EXTENSION_HARTS_SHIFT
        andi    t0, t0, 3
        srl     t0, \harts, t0
        sltiu   t0, t0, 2
        refuse_unless REFUSED_NO_SUCH_HART, bnez t0
        csrr    t0, mhartid
        refuse_unless REFUSED_WRONG_HART, beqz t0
        csrr    t0, CSR_COMPOSE
        refuse_unless REFUSED_BUSY, beqz t0
.endm

function compose_offer
        save    ALL
        csrr    t0, mhartid
        refuse_unless REFUSED_WRONG_HART, bnez t0
        carry_registers_over csrwi CSR_COMPOSE, 1
        ret
end_function compose_offer

function compose_lockstep_enter
        save    ALL
        check_request a0
        csrwi   CSR_MODE, COMPOSE_REDUNDANT
        carry_registers_over csrw CSR_COMPOSE, a0
        ret
end_function compose_lockstep_enter

/* The other harts would keep a copy of every register. */
function compose_lockstep_leave
        save    ra, KEPT
        forget  ALL
        compose_release
        restore ra, KEPT
        ret
end_function compose_lockstep_leave

/* Writes the row of words that gives a register its lanes. t2 selects what the upper ones get. */
.macro fill_row row, value
        and     t1, \value, t2
        sw      \value, ROW * \row(sp)
        .irp lane, 1, 2, 3
        sw      t1, ROW * \row + 4 * \lane(sp)
        .endr
.endm

function compose_call
        save    ra, KEPT
        sltiu   t0, a0, COMPOSE_REDUNDANT
        refuse_unless REFUSED_BAD_COMPOSITION, bnez t0
        check_request a1

        addi    sp, sp, -9 * ROW
        neg     t2, a0
        .irp row, 0, 1, 2, 3, 4, 5, 6, 7
        lw      t0, 4 * \row(a3)
        fill_row \row, t0
        .endr
        fill_row 8, sp

        mv      ra, a2
        csrw    CSR_MODE, a0
        csrw    CSR_COMPOSE, a1
        .irp row, 0, 1, 2, 3, 4, 5, 6, 7
        lw      a\row, ROW * \row(sp)
        .endr
        lw      sp, ROW * 8(sp)
        forget  KEPT, TEMPORARIES
        jalr    ra
        forget  ra, KEPT, TEMPORARIES, a1, a2, a3, a4, a5, a6, a7
        compose_release

        addi    sp, sp, 9 * ROW
        restore ra, KEPT
        ret
end_function compose_call

        .section .bss.compose_parked_sp, "aw", @nobits
        .balign 4
parked_sp:
        .zero   4 * MAX_HARTS
