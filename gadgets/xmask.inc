/* The Xmask instructions for a stock assembler: `mask.b.and a0, a2, a4`.
 *
 * A masked value is a pair of registers, named by the even one: share 0 there, share 1 in the
 * next. Boolean shares mean x0 ^ x1, and arithmetic shares x0 - x1.
 * See docs/reference/instructions.md. */
.ifndef .Lxmask_included
.set .Lxmask_included, 1
.include "registers.inc"

.macro count_number symbol, count, most
        .set \symbol, (\count) & 3
        .if (\count) < 1 || (\count) > \most
                .error "the count \count is not in 1..\most"
        .endif
.endm

.macro zips_number symbol, count
        count_number \symbol, \count, 2
.endm

.macro squarings_number symbol, count
        count_number \symbol, \count, 3
.endm

.macro distance_number symbol, distance
        .set \symbol, (\distance) & 31
        .if \symbol != (\distance)
                .error "the distance \distance is not in 0..31"
        .endif
.endm

/* Defines an instruction from its word and the kinds of its operands. */
.macro xmask_unary name, word, rd_kind, rs1_kind
        .macro \name rd:req, rs1:req
                \rd_kind\()_number .Lrd, \rd
                \rs1_kind\()_number .Lrs1, \rs1
                .insn 4, \word | .Lrd << 7 | .Lrs1 << 15
        .endm
.endm

.macro xmask_binary name, word, rs2_kind
        .macro \name rd:req, rs1:req, rs2:req
                pair_number .Lrd, \rd
                pair_number .Lrs1, \rs1
                \rs2_kind\()_number .Lrs2, "\rs2"
                .insn 4, \word | .Lrd << 7 | .Lrs1 << 15 | .Lrs2 << 20
        .endm
.endm

.macro xmask_ternary name, word, kind
        .macro \name rd:req, rs1:req, rs2:req, number:req
                pair_number .Lrd, \rd
                pair_number .Lrs1, \rs1
                pair_number .Lrs2, \rs2
                \kind\()_number .Lrs3, "\number"
                .insn 4, \word | .Lrd << 7 | .Lrs1 << 15 | .Lrs2 << 20 | .Lrs3 << 25
        .endm
.endm

xmask_unary  mask.b2a,      0x0000005b, pair, pair
xmask_unary  mask.a2b,      0x0000805b, pair, pair
xmask_unary  mask.b.mask,   0x0020005b, pair, register
xmask_unary  mask.a.mask,   0x0040005b, pair, register
xmask_unary  mask.b.unmask, 0x0030005b, register, pair
xmask_unary  mask.a.unmask, 0x0050005b, register, pair
xmask_unary  mask.b.remask, 0x0030805b, pair, pair
xmask_unary  mask.a.remask, 0x0050805b, pair, pair
xmask_unary  mask.b.not,    0x8000205b, pair, pair
xmask_binary mask.b.and,    0x8000705b, pair
xmask_binary mask.b.ior,    0x8000605b, pair
xmask_binary mask.b.xor,    0x8000405b, pair
xmask_binary mask.b.add,    0x8000005b, pair
xmask_binary mask.b.sub,    0x8000105b, pair
xmask_binary mask.b.slli,   0xc000005b, distance
xmask_binary mask.b.srli,   0xc000105b, distance
xmask_binary mask.b.rori,   0xc000205b, distance
xmask_binary mask.a.add,    0x4000005b, pair
xmask_binary mask.a.sub,    0x4000105b, pair
xmask_binary mask.f.mul,    0xe000005b, pair
xmask_unary  mask.f.sqr,    0xf000205b, pair, pair
xmask_binary mask.f.aff,    0xe000205b, pair

/* Xmask2 */
xmask_ternary mask.b.rorxor, 0x0000305b, distance
xmask_ternary mask.b.xorror, 0x4000305b, distance
xmask_ternary mask.f.sqrmul, 0xe000305b, squarings
xmask_binary  mask.b.andn,   0x8000505b, pair
xmask_binary  mask.b.add2,   0x8400505b, pair
xmask_binary  mask.b.sub2,   0x8600505b, pair
xmask_binary  mask.b.packe,  0x8800505b, pair
xmask_binary  mask.b.packo,  0x8a00505b, pair
xmask_binary  mask.b.unzip,  0xc000505b, zips
xmask_binary  mask.b.zip,    0xc200505b, zips

.ifndef .Lguest
.macro rbgsamp rd:req
        register_number .Lrd, \rd
        .insn 4, 0x00500073 | .Lrd << 7
.endm
.endif

.endif
