/* The body of registers.inc, which includes it once. */
.macro number_registers first, names:vararg
        .set .Lcount, \first
        .irp name, \names
                .set .Lnumber_\name, .Lcount
                .set .Lcount, .Lcount + 1
        .endr
.endm
number_registers  0, zero, ra, sp, gp, tp, t0, t1, t2, s0, s1, a0, a1, a2, a3, a4, a5
number_registers 16, a6, a7, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t3, t4, t5, t6
number_registers  0, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
number_registers 16, x16, x17, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, x31
.set .Lnumber_fp, 8

/* Sets `symbol` to the number of a register. */
.macro register_number symbol, name
        .ifdef .Lnumber_\name
                .set \symbol, .Lnumber_\name
        .else
                .error "\name is not a register"
                .set \symbol, 0
        .endif
.endm

/* The same for the first register of a pair. */
.macro pair_number symbol, name
        register_number \symbol, \name
        .if \symbol & 1
                .error "\name is an odd register: a pair is named by its even register"
        .endif
.endm
