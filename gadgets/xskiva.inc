/* The Xskiva instructions for a stock assembler: `subrot a0, a1, 2` or `andc16 a0, a1, a2`.
 *
 * The forms for eight shares or copies and for 32-bit fields assemble for RV64 only, where the
 * immediate of ftchk has another layout as well. See docs/reference/instructions.md. */
.ifndef .Lxskiva_included
.set .Lxskiva_included, 1
.include "registers.inc"

/* The assembler has no symbol for the width of a register, so measure an address. */
.pushsection .text
.struct 0
.dc.a 0
.Laddress_bytes:
.popsection

/* Defines an instruction with an immediate, from the values that RV32 and RV64 allow. */
.macro xskiva_immediate name, funct3, rv32, rv64
        .macro \name rd:req, rs1:req, imm:req
                register_number .Lrd, \rd
                register_number .Lrs1, \rs1
                .if \funct3 == 0 && .Lrd == .Lrs1
                        .error "subrot needs rd and rs1 to differ: a share would overwrite another"
                .endif
                .if .Laddress_bytes == 8
                        xskiva_check_immediate \name, "\imm", \rv64
                .else
                        xskiva_check_immediate \name, "\imm", \rv32
                .endif
                .insn 4, 0x0b | .Lrd << 7 | \funct3 << 12 | .Lrs1 << 15 | ((\imm) & 31) << 20
        .endm
.endm

.macro xskiva_check_immediate name, imm, allowed:vararg
        .set .Lallowed, 0
        .irp value, \allowed
                .set .Lallowed, .Lallowed || (\imm) == \value
        .endr
        .if !.Lallowed
                .error "the immediate \imm of \name is not one of \allowed"
        .endif
.endm

.macro xskiva_binary name, funct3, funct7
        .macro \name rd:req, rs1:req, rs2:req
                .if \funct7 >= 0x20 && .Laddress_bytes != 8
                        .error "\name needs RV64"
                .endif
                .insn r 0x0b, \funct3, \funct7, \rd, \rs1, \rs2
        .endm
.endm

xskiva_immediate subrot, 0, "2,4", "2,4,8"
xskiva_immediate redl,   1, "2,3,4,5,6,7", "2,3,4,5,6,7,8,9,10,11,12,13,14,15"
xskiva_immediate redh,   2, "2,3,4,5,6,7", "2,3,4,5,6,7,8,9,10,11,12,13,14,15"
xskiva_immediate ftchk,  3, "2,3,4,5,10,11,12,13", "2,3,4,5,8,9,18,19,20,21,24,25"
xskiva_binary andc8,   4, 0x00
xskiva_binary andc16,  4, 0x10
xskiva_binary andc32,  4, 0x20
xskiva_binary xorc8,   4, 0x01
xskiva_binary xorc16,  4, 0x11
xskiva_binary xorc32,  4, 0x21
xskiva_binary xnorc8,  4, 0x02
xskiva_binary xnorc16, 4, 0x12
xskiva_binary xnorc32, 4, 0x22
xskiva_binary tr2l,    5, 0x00
xskiva_binary tr2h,    5, 0x10
xskiva_binary invtr2l, 5, 0x01
xskiva_binary invtr2h, 5, 0x11

/* The fused AND of two sharings. Bits 0, 1 and 2 of `invert` negate rs1, rs2 and the result. */
.macro suband rd:req, rs1:req, rs2:req, shares:req, copies=1, complementary=0, invert=0
        .if .Laddress_bytes != 4
                .error "suband needs RV32"
        .elseif (\shares) != 2 && (\shares) != 4
                .error "suband needs 2 or 4 shares, not \shares"
        .elseif (\copies) != 1 && (\copies) != 2 && (\copies) != 4
                .error "suband needs 1, 2 or 4 copies, not \copies"
        .elseif (\complementary) && (\copies) == 1
                .error "suband needs 2 or 4 copies for them to be complementary"
        .elseif (\invert) & ~7
                .error "the inversions of suband are 0 to 7, not \invert"
        .endif
        .set .Llayout, ((\shares) >> 2) | ((\copies) & 6) | (((\complementary) != 0) & 8)
        .insn r 0x0b, 6, (.Llayout | ((\invert) << 4)) & 127, \rd, \rs1, \rs2
.endm

/* The CSR with suband's sticky fault flag */
.set copies_differed, 0x7c4

.endif
