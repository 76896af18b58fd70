/* Zbkb in base instructions, for assembly on a core without it.
 *
 * Each needs a scratch register. A function of function.inc that does not save tp lends that, and
 * its ret restores it. Otherwise one is borrowed by way of the stack, from the bank of the operand
 * that goes into it, which by convention has the same share. tp and the slot are cleared after. */
.ifndef .Lzbkb_included
.set .Lzbkb_included, 1
.include "registers.inc"
.set .Ltp_spare, 0
.set .Ltp_lent, 0

.macro ret
        .if .Ltp_lent
        la      tp, __tls_base
        .endif
        jr      ra
.endm

/* Runs `body scratch, rd, a, rest` with a scratch register that is none of rd, a and `other`. */
.macro zbkb_borrow body, rd, a, other, rest:vararg
        .set .Ldone, 0
        .irp scratch, s10, s11, s8, s9, s6, s7, s4, s5
        .set .Lfits, ((.Lnumber_\scratch ^ .Lnumber_\a) & 1) == 0
        .irp named, \rd, \a, \other
        .set .Lfits, .Lfits && .Lnumber_\scratch != .Lnumber_\named
        .endr
        .if .Lfits && !.Ldone
        addi    sp, sp, -16
        sw      \scratch, 0(sp)
        \body   \scratch, \rd, \a, \rest
        lw      \scratch, 0(sp)
        sw      zero, 0(sp)
        addi    sp, sp, 16
        .set .Ldone, 1
        .endif
        .endr
.endm

.macro zbkb_with body, rd, a, other, rest:vararg
        .if .Ltp_spare
        .set .Ltp_lent, 1
        \body   tp, \rd, \a, \rest
        .if .Lshares > 1
        li      tp, 0
        .endif
        .else
        zbkb_borrow \body, \rd, \a, \other, \rest
        .endif
.endm

.macro zbkb_rori t, rd, a, distance
        srli    \t, \a, (\distance) & 31
        slli    \rd, \a, -(\distance) & 31
        or      \rd, \rd, \t
.endm

.macro zbkb_rotate t, rd, a, b, one_way, other_way
        neg     \t, \b
        \other_way \t, \a, \t
        \one_way \rd, \a, \b
        or      \rd, \rd, \t
.endm

.macro zbkb_inverted t, rd, b, a, op
        not     \t, \b
        \op     \rd, \a, \t
.endm

.macro zbkb_pack t, rd, b, a
        slli    \t, \b, 16
        slli    \rd, \a, 16
        srli    \rd, \rd, 16
        or      \rd, \rd, \t
.endm

.macro zbkb_packh t, rd, b, a
        andi    \t, \b, 255
        slli    \t, \t, 8
        andi    \rd, \a, 255
        or      \rd, \rd, \t
.endm

/* Swaps the bits under each `select` with those that lie its distance higher. */
.macro zbkb_each_swap select, t, rd, a, distance, bits, more:vararg
        li      \select, \bits
        srli    \t, \a, \distance
        xor     \t, \t, \a
        and     \t, \t, \select
        xor     \rd, \a, \t
        slli    \t, \t, \distance
        xor     \rd, \rd, \t
        .ifnb \more
        zbkb_each_swap \select, \t, \rd, \rd, \more
        .endif
.endm

.macro zbkb_selecting select, rd, a, t, swaps:vararg
        zbkb_each_swap \select, \t, \rd, \a, \swaps
.endm

.macro zbkb_swaps t, rd, a, swaps:vararg
        zbkb_borrow zbkb_selecting, \rd, \a, \t, \t, \swaps
.endm

.macro rori rd, a, distance:vararg
        zbkb_with zbkb_rori, \rd, \a, \a, "\distance"
.endm

.macro ror rd, a, b
        zbkb_with zbkb_rotate, \rd, \a, \b, \b, srl, sll
.endm

.macro rol rd, a, b
        zbkb_with zbkb_rotate, \rd, \a, \b, \b, sll, srl
.endm

.macro andn rd, a, b
        zbkb_with zbkb_inverted, \rd, \b, \a, \a, and
.endm

.macro orn rd, a, b
        zbkb_with zbkb_inverted, \rd, \b, \a, \a, or
.endm

.macro xnor rd, a, b
        xor     \rd, \a, \b
        not     \rd, \rd
.endm

.macro pack rd, a, b
        zbkb_with zbkb_pack, \rd, \b, \a, \a
.endm

.macro packh rd, a, b
        zbkb_with zbkb_packh, \rd, \b, \a, \a
.endm

.macro rev8 rd, a
        zbkb_with zbkb_swaps, \rd, \a, \a, 16, 0xffff, 8, 0x00ff00ff
.endm

.macro brev8 rd, a
        zbkb_with zbkb_swaps, \rd, \a, \a, 4, 0x0f0f0f0f, 2, 0x33333333, 1, 0x55555555
.endm

.macro zip rd, a
        zbkb_with zbkb_swaps, \rd, \a, \a, 8, 0xff00, 4, 0x00f000f0, 2, 0x0c0c0c0c, 1, 0x22222222
.endm

.macro unzip rd, a
        zbkb_with zbkb_swaps, \rd, \a, \a, 1, 0x22222222, 2, 0x0c0c0c0c, 4, 0x00f000f0, 8, 0xff00
.endm

.endif
