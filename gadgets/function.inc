/* Function boundaries and register saves for hand-written assembly. */
.ifndef .Lfunction_included
.set .Lfunction_included, 1
.include "registers.inc"

/* A masked source sets this to its number of shares. */
.ifndef .Lshares
.set .Lshares, 1
.endif

/* Each function has its own section, so that the linker drops the ones a program does not call. */
.macro function name
        .section .text.\name, "ax"
        .balign 4
        .global \name
        .type \name, @function
\name:
.endm

.macro end_function name
        .size \name, . - \name
.endm

/* Masked code leaves no share in a register, where its caller might let the other follow it. */
.macro forget registers:vararg
        .irp register, \registers
                .if .Lshares > 1
                li      \register, 0
                .endif
        .endr
.endm

/* Accesses the registers whose numbers have a parity, or with parity 2 only ra. */
.macro slots_of parity, access, registers:vararg
        .set .Lslot, 0
        .irp register, \registers
                .set .Lparity, .Lnumber_\register & 1
                .if .Lnumber_\register == .Lnumber_ra
                .set .Lparity, 2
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

.macro leave bytes, registers:vararg
        each_slot lw, \registers
        addi    sp, sp, \bytes
        ret
.endm

.endif
