/* Function boundaries and register saves for hand-written assembly. */
.ifndef .Lfunction_included
.set .Lfunction_included, 1
.include "registers.inc"

/* A masked source sets this to its number of shares. */
.ifndef .Lshares
.set .Lshares, 1
.endif

/* zbkb.inc may use tp until a function of the file saves it. */
.set .Ltp_saved, 0

/* Each function has its own section, so that the linker drops the ones a program does not call. */
.macro function name
        .set .Ltp_spare, !.Ltp_saved
        .section .text.\name, "ax"
        .balign 4
        .global \name
        .type \name, @function
\name:
.endm

.macro end_function name
        .size \name, . - \name
.endm

/* A function leaves no secret behind: it forgets its registers, and wipes its frame. */
.macro forget registers:vararg
        .irp register, \registers
        li      \register, 0
        .endr
.endm

/* The same in masked code alone: for the registers of share 1, or to keep two shares apart. */
.macro forget_shares registers:vararg
        .if .Lshares > 1
        forget  \registers
        .endif
.endm

/* Zeroes the words from offset `first` up to `end`, `step` bytes apart. RAM reads a word to store
 * over it, so two in a row must not be the shares of one value. */
.macro wipe first, end, step=4, base=sp
        .set .Lwiped, \first
        .rept ((\end) - (\first) + (\step) - 1) / (\step)
        sw      zero, .Lwiped(\base)
        .set .Lwiped, .Lwiped + (\step)
        .endr
.endm

/* The same for any length, in a loop over `run` bytes, with t0 and t1. With `times` 2, no skipped
 * instruction makes it write outside the frame. */
.macro wipe_frame first, end, step=4, times=1, run=1024
        .set .Lruns, ((\end) - (\first)) / \run
        .set .Lfirst_run, (\end) - \run * .Lruns
        wipe    \first, .Lfirst_run, \step
        .if .Lruns
        .rept \times
        lui     t0, %hi(\end)
        .endr
        .rept \times
        addi    t1, t0, %lo(\end)
        .endr
        .rept \times
        add     t0, t1, sp
        .endr
        .rept \times
        addi    t1, sp, .Lfirst_run
        .endr
.Lwipe\@:
        wipe    0, \run, \step, t1
        addi    t1, t1, \run
        bltu    t1, t0, .Lwipe\@
        .endif
.endm

/* Accesses the registers whose numbers have a parity, or with parity 2 only ra. */
.macro slots_of parity, access, registers:vararg
        .set .Lslot, 0
        .irp register, \registers
                .set .Lparity, .Lnumber_\register & 1
                .if .Lnumber_\register == .Lnumber_ra
                .set .Lparity, 2
                .endif
                .ifc \register, tp
                .set .Ltp_saved, 1
                .set .Ltp_spare, 0
                .endif
                .if .Lparity == \parity
                .if .Lshares > 1 && .Lparity == 1 && .Lafter_even
                nop
                .endif
                \access \register, .Lslot(sp)
                .set .Lafter_even, .Lparity == 0
                .endif
                .set .Lslot, .Lslot + 4
        .endr
.endm

/* A caller may keep share 0 in even registers and share 1 in odd ones: ra or a nop parts them. */
.macro each_slot access, registers:vararg
        .set .Lafter_even, 0
        .irp parity, 0, 2, 1
                slots_of \parity, \access, \registers
        .endr
.endm

/* Opens a frame of `bytes` with the registers at its bottom; `leave` undoes it and returns. */
.macro enter bytes, registers:vararg
        addi    sp, sp, -(\bytes)
        each_slot sw, \registers
        .if .Lslot > (\bytes) || (\bytes) % 16
                .error "the frame must hold its registers and be a multiple of 16 bytes"
        .endif
.endm

/* The caller may have kept a secret in the register. */
.macro take_back register, slot
        lw      \register, \slot
        .ifnc \register, ra
        sw      zero, \slot
        .endif
.endm

.macro leave bytes, registers:vararg
        each_slot take_back, \registers
        addi    sp, sp, \bytes
        ret
.endm

.endif
