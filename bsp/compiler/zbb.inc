/* The instructions of Zbb that the core lacks and GCC may emit. None branches. They borrow gp and
 * tp, which hold no secret, so they put nothing of their operands on the stack. */
.ifndef .Lzbb_included
.set .Lzbb_included, 1

.macro zext.h rd, rs
        pack    \rd, \rs, zero
.endm

.macro sext.b rd, rs
        slli    \rd, \rs, 24
        srai    \rd, \rd, 24
.endm

.macro sext.h rd, rs
        slli    \rd, \rs, 16
        srai    \rd, \rd, 16
.endm

/* rd = x < y ? low : high */
.macro zbb_choose compare, rd, x, y, low, high
        \compare gp, \x, \y
        .ifc \rd, \high
        addi    gp, gp, -1
        xor     \rd, \low, \high
        and     \rd, \rd, gp
        xor     \rd, \rd, \low
        .else
        neg     gp, gp
        xor     \rd, \low, \high
        and     \rd, \rd, gp
        xor     \rd, \rd, \high
        .endif
.endm

.macro zbb_borrow register
        addi    sp, sp, -16
        sw      \register, 0(sp)
.endm

.macro zbb_return register
        lw      \register, 0(sp)
        addi    sp, sp, 16
.endm

.macro zbb_extreme compare, largest, rd, x, y
        .ifc \x, \y
        mv      \rd, \x
        .exitm
        .endif
        .ifc \y, sp
        zbb_extreme \compare, \largest, \rd, \y, \x
        .exitm
        .endif
        .ifc \x, sp
        zbb_borrow tp
        addi    tp, sp, 16
        zbb_extreme \compare, \largest, \rd, tp, \y
        zbb_return tp
        .exitm
        .endif
        zbb_borrow gp
        .if \largest
        zbb_choose \compare, \rd, \x, \y, \y, \x
        .else
        zbb_choose \compare, \rd, \x, \y, \x, \y
        .endif
        zbb_return gp
.endm

.macro min operands:vararg
        zbb_extreme slt, 0, \operands
.endm

.macro minu operands:vararg
        zbb_extreme sltu, 0, \operands
.endm

.macro max operands:vararg
        zbb_extreme slt, 1, \operands
.endm

.macro maxu operands:vararg
        zbb_extreme sltu, 1, \operands
.endm

/* Adds neighbouring fields of a width. */
.macro zbb_add_fields rd, width, fields
        li      tp, \fields
        srli    gp, \rd, \width
        and     gp, gp, tp
        and     \rd, \rd, tp
        add     \rd, \rd, gp
.endm

.macro cpop rd, rs
        mv      \rd, \rs
        zbb_borrow gp
        sw      tp, 4(sp)
        zbb_add_fields \rd, 1, 0x55555555
        zbb_add_fields \rd, 2, 0x33333333
        zbb_add_fields \rd, 4, 0x0f0f0f0f
        .irp width, 8, 16
        srli    gp, \rd, \width
        add     \rd, \rd, gp
        .endr
        andi    \rd, \rd, 63
        lw      tp, 4(sp)
        zbb_return gp
.endm

.macro ctz rd, rs
        mv      \rd, \rs
        zbb_borrow gp
        addi    gp, \rd, -1
        andn    \rd, gp, \rd
        zbb_return gp
        cpop    \rd, \rd
.endm

.macro clz rd, rs
        rev8    \rd, \rs
        brev8   \rd, \rd
        ctz     \rd, \rd
.endm

.endif
