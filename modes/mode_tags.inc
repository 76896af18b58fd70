/* The ends of a mode that has left its tag in STREAM: handing that out, or checking another. */
#ifndef TESSERA_MODE_TAGS_INC
#define TESSERA_MODE_TAGS_INC
#include "mode_pieces.inc"
.include "tag.inc"

/* Opens the tag, and writes it where a register points. Changes that. */
.macro give_tag to
        mv      a0, CONTEXT
        addi    a3, \to, .Lblock
1:      open_stream lbu, 1
        sb      a4, 0(\to)
        addi    \to, \to, 1
        bne     \to, a3, 1b
        forget  a4, a5
.endm

/* Offsets in the frame of <name>_compare. The first two have the shape that tag.inc compares. */
#define RIGHT 0
#define RECEIVED 32
#define SELECT 64
#define COMPARE_FRAME 80

/* Defines the helper <name>_compare(a1 received tag, a2 its length), which returns 0 or -1. It
 * compares the selected bytes of STREAM, under a fresh mask, with zero-padded plain ones. */
.macro define_compare name
helper \name\()_compare
        addi    sp, sp, -COMPARE_FRAME
        wipe    RECEIVED, COMPARE_FRAME
        mv      t0, sp
        add     a2, a1, a2
        li      t2, -1
1:      lbu     t1, 0(a1)
        addi    a1, a1, 1
        sb      t2, SELECT(t0)
        sb      t1, RECEIVED(t0)
        addi    t0, t0, 1
        bltu    a1, a2, 1b

        .irp word, 0, 4, 8, 12
        lw      t1, SELECT + \word(sp)
        lw      a4, STREAM + \word % .Lblock(CONTEXT)
        .if .Lshares > 1
        rbgsamp t0
        lw      a5, STREAM + .Lstride + \word % .Lblock(CONTEXT)
        and     a4, a4, t1
        xor     a4, a4, t0
        sw      a4, RIGHT + \word(sp)
        and     a5, t1, a5
        xor     a5, t0, a5
        nop
        sw      a5, RIGHT + 16 + \word(sp)
        .else
        and     a4, a4, t1
        sw      a4, RIGHT + \word(sp)
        .endif
        .endr
        forget  a4, a5, t0
        addi    a0, sp, RIGHT
        addi    a1, sp, RECEIVED
        .if .Lshares > 1
        tag_compare_isa
        .else
        tag_compare_plain
        .endif
        forget  t0, t1, a2, a3, a4, a5, a6, a7
        wipe    RECEIVED, (RECEIVED + 16)
        addi    sp, sp, COMPARE_FRAME
        ret
.endm

/* SEC: two comparisons that share no instruction, so that one fault spoils only one verdict. */
.macro compare_twice name, tag, length, verdicts:vararg
        .irp verdict, \verdicts
        li      a0, -1
        mv      a1, \tag
        mv      a2, \length
        jal     \name\()_compare
        mv      \verdict, a0
        .endr
.endm

#endif
