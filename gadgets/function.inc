/* Function boundaries and register saves for hand-written assembly. */
.ifndef .Lfunction_included
.set .Lfunction_included, 1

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

.macro each_slot access, registers:vararg
        .set .Lslot, 0
        .irp register, \registers
                \access \register, .Lslot(sp)
                .set .Lslot, .Lslot + 4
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
