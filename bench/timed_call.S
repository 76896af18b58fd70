/* void timed_call(const call_t *call, measurement_t *measurement)
 *
 * Calls a function with the trigger high and counts from the call to the return, both included.
 * The function starts with nothing but constants and its arguments in the registers, so no value
 * of an earlier call is there to be overwritten. Afterwards, `clobbered` has a bit for each
 * register that the calling convention told it to keep and it did not. */
#include "soc.h"
.include "function.inc"
.include "registers.inc"

#define KEPT gp, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define STACKED 32 /* bytes of arguments */
#define MEASUREMENT STACKED + 60(sp)
#define CANARY 0x600

function timed_call
        enter   64, ra, KEPT
        addi    sp, sp, -STACKED
        sw      a1, MEASUREMENT
        lw      t0, 0(a0)
        andi    t0, t0, 1
        beqz    t0, 3f
        .irp offset, 0, 4, 8, 12, 16, 20, 24, 28
        lw      t0, 40 + \offset(a0)
        sw      t0, \offset(sp)
        .endr
3:      sw      sp, harness_sp, t0
        csrr    t0, CSR_RANDOM_WORDS
        sw      t0, 12(a1)
        csrw    CSR_STACK_LOWEST, sp

        /* tp stays, since C code reaches errno through it. */
        .irp register, gp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        li      \register, CANARY + .Lnumber_\register
        .endr
        /* What the counters read with no call between. That also hides how long the last took. */
        csrw    mcycle, zero
        csrw    minstret, zero
        csrr    t1, mcycle
        csrr    t2, minstret
        sw      t1, harness_idle, t0
        sw      t2, harness_idle + 4, t0
.global timed_call_prepared
.set timed_call_prepared, .
        .irp register, t3, t4, t5, t6
        li      \register, 0
        .endr
        mv      t0, a0
        .set .Loffset, 4
        .irp register, a0, a1, a2, a3, a4, a5, a6, a7
        lw      \register, .Loffset(t0)
        .set .Loffset, .Loffset + 4
        .endr
        lw      t0, 0(t0)

        li      t1, SOC_TRIGGER
        li      t2, 1
        sw      t2, 0(t1)
        csrw    mcycle, zero
        csrw    minstret, zero
        jalr    t0
.global timed_call_returned
.set timed_call_returned, .
        csrr    t1, mcycle
        csrr    t2, minstret
        li      t0, SOC_TRIGGER
        sw      zero, 0(t0)

        li      t4, 0
        lw      t0, harness_sp
        beq     t0, sp, 1f
        ori     t4, t4, 1 << .Lnumber_sp
        mv      sp, t0
1:      lw      t0, STACKED + 8(sp)
        beq     t0, tp, 2f
        ori     t4, t4, 1 << .Lnumber_tp
2:      .irp register, gp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        xori    t0, \register, CANARY + .Lnumber_\register
        snez    t0, t0
        slli    t0, t0, .Lnumber_\register
        or      t4, t4, t0
        .endr

        lw      t3, harness_idle
        lw      t5, harness_idle + 4
        lw      t0, MEASUREMENT
        sub     t1, t1, t3
        sub     t2, t2, t5
        csrr    t3, CSR_RANDOM_WORDS
        lw      t5, 12(t0)
        sub     t3, t3, t5
        sw      a0, 0(t0)
        sw      t1, 4(t0)
        sw      t2, 8(t0)
        sw      t3, 12(t0)
        sw      t4, 16(t0)
        csrr    t1, CSR_STACK_LOWEST
        sub     t1, sp, t1
        sw      t1, 20(t0)
        addi    sp, sp, STACKED
        leave   64, ra, KEPT
end_function timed_call

        .bss
        .balign 4
harness_sp:
        .zero   4
harness_idle:
        .zero   8
