/* What our own core has in CSRs and in rbgsamp, another has in the registers of
 * rtl/guest/guest_counters.sv. Each is one load or store, at an offset from x0. */
.ifndef .Lguest
.set .Lguest, 1

/* The CSRs that only describe our SoC read as zero. Any other is the core's own. */
.macro guest_register csr
        .set .Lregister, 0
        .irp other, mtvec, mhartid, mcause, mepc, mtval, mcycleh, minstreth, 0x7c2, 0xfc0
        guest_match \csr, \other, -32
        .endr
        guest_match \csr, 0x7c6, -24
        guest_match \csr, 0x7c5, -20
        guest_match \csr, minstret, -16
        guest_match \csr, mcycle, -12
        guest_match \csr, 0xfc1, -8
.endm

.macro guest_match csr, known, offset
        .ifc \csr, \known
        .set .Lregister, \offset
        .endif
.endm

.macro csrr rd, csr
        guest_register \csr
        .if .Lregister
        lw      \rd, .Lregister(zero)
        .else
        csrrs   \rd, \csr, zero
        .endif
.endm

.macro csrw csr, rs
        guest_register \csr
        .if .Lregister
        sw      \rs, .Lregister(zero)
        .else
        csrrw   zero, \csr, \rs
        .endif
.endm

.macro rbgsamp rd:req
        lw      \rd, -4(zero)
.endm

.endif
