/* Cuts the pieces that a caller brings into the whole, aligned blocks of a mode.
 *
 * The mode supplies the helper <name>_blocks(a1 output, a2 input, a3 bytes). For each of at least
 * one block, that adds STREAM to the input if there is an output, absorbs the message, and makes the
 * next STREAM. It keeps the saved registers. With .Lfallible, it and <name>_rekey return 0 or an
 * error. */
#ifndef TESSERA_MODE_PIECES_INC
#define TESSERA_MODE_PIECES_INC
#include "mode_context.inc"

#define OUT s1
#define IN s2
#define END s3
#define WHOLE s4

/* Absorbs BUFFER as a whole block. */
.macro absorb_buffer name
        sw      zero, USED(CONTEXT)
        li      a1, 0
        addi    a2, CONTEXT, BUFFER
        li      a3, .Lblock
        jal     \name\()_blocks
.endm

/* The same if it is full. */
.macro flush_buffer name, failure
        lw      t0, USED(CONTEXT)
        li      t1, .Lblock
        bne     t0, t1, .Lflushed\@
        absorb_buffer \name
        give_up \failure
.Lflushed\@:
.endm

.macro give_up failure
        .if .Lfallible
        bnez    a0, \failure
        .endif
.endm

.macro at_most number, limit
        bleu    \number, \limit, .Lwithin\@
        mv      \number, \limit
.Lwithin\@:
.endm

.macro spend bytes, keyed
        .if \keyed
        lw      t1, FRESH(CONTEXT)
        sub     t1, t1, \bytes
        sw      t1, FRESH(CONTEXT)
        .endif
.endm

/* a4 = the byte or word of STREAM that a0 has come to, which becomes public. Moves a0 on. */
.macro open_stream load, size
        \load   a4, STREAM(a0)
        addi    a0, a0, \size
        .set .Lshare, 1
        .rept .Lshares - 1
        \load   a5, STREAM + .Lshare * .Lstride - \size(a0)
        .set .Lshare, .Lshare + 1
        .if .Lshare < .Lshares
        xor     a4, a4, a5
        li      a5, 0
        .else
        b_publish a4, a4, a5
        .endif
        .endr
.endm

/* Defines the helper <name>_pieces(a1 output or null, a2 input, a3 length). A mode that is not
 * `keyed` has no <name>_rekey. */
.macro define_pieces name, crypts, absorbs, keyed
helper \name\()_pieces
        enter   32, ra, OUT, IN, END, WHOLE
        mv      OUT, a1
        mv      IN, a2
        add     END, a2, a3
        beqz    a3, .Ldone\@

.Lnext\@:
        .if \keyed
        lw      t0, FRESH(CONTEXT)
        bgtz    t0, 1f
        jal     \name\()_rekey
        give_up .Lfailed\@
        .endif
1:      flush_buffer \name, .Lfailed\@
        lw      a0, USED(CONTEXT)
        sub     a3, END, IN
        or      t0, IN, OUT
        andi    t0, t0, 3
        or      t0, t0, a0
        bnez    t0, .Lbytes\@
        addi    WHOLE, a3, -1
        .if \keyed
        lw      t0, FRESH(CONTEXT)
        at_most WHOLE, t0
        .endif
        andi    WHOLE, WHOLE, -.Lblock
        beqz    WHOLE, .Lbytes\@
        spend   WHOLE, \keyed
        mv      a1, OUT
        mv      a2, IN
        mv      a3, WHOLE
        jal     \name\()_blocks
        give_up .Lfailed\@
        add     IN, IN, WHOLE
        beqz    OUT, .Lnext\@
        add     OUT, OUT, WHOLE
        j       .Lnext\@

.Lbytes\@:
        li      t0, .Lblock
        sub     t0, t0, a0
        at_most a3, t0
        spend   a3, \keyed
        add     t0, a0, a3
        sw      t0, USED(CONTEXT)
        add     a0, a0, CONTEXT
        add     a3, a3, IN
        .if \crypts
        .if \absorbs
        lw      a2, OPENING(CONTEXT)
        beqz    OUT, 3f
        .endif
2:      lbu     t0, 0(IN)
        addi    IN, IN, 1
        open_stream lbu, 1
        xor     t1, t0, a4
        sb      t1, 0(OUT)
        addi    OUT, OUT, 1
        .if \absorbs
        and     a4, a4, a2
        xor     t0, t0, a4
        sb      t0, BUFFER - 1(a0)
        .endif
        bne     IN, a3, 2b
        forget  a4, a5, t1
        .endif
        .if \absorbs
        beq     IN, a3, 4f
3:      lbu     t0, 0(IN)
        addi    IN, IN, 1
        sb      t0, BUFFER(a0)
        addi    a0, a0, 1
        bne     IN, a3, 3b
        .endif
4:      forget  t0
        bne     IN, END, .Lnext\@

.Ldone\@:
        li      a0, 0
.Lfailed\@:
        leave   32, ra, OUT, IN, END, WHOLE
.endm

/* Begins and ends a mode's <name>_blocks, which may name more registers to save. */
.macro begin_blocks name, more:vararg
helper \name\()_blocks
        enter   48, ra, OUT, IN, END, \more
        mv      OUT, a1
        mv      IN, a2
        add     END, a2, a3
.endm

.macro end_blocks more:vararg
        leave   48, ra, OUT, IN, END, \more
.endm

/* Runs `op register, offset(base)` on the words of a block of at most 16 bytes. */
.macro block_words op, offset, base, w0, w1, w2, w3
        \op     \w0, \offset(\base)
        \op     \w1, \offset + 4(\base)
        .if .Lblock == 16
        \op     \w2, \offset + 8(\base)
        \op     \w3, \offset + 12(\base)
        .endif
.endm

/* Runs `op z, z, y` on them. */
.macro combine_words op, z0, z1, z2, z3, y0, y1, y2, y3
        \op     \z0, \z0, \y0
        \op     \z1, \z1, \y1
        .if .Lblock == 16
        \op     \z2, \z2, \y2
        \op     \z3, \z3, \y3
        .endif
.endm

/* Such a block in registers: the two shares of STREAM, and plain text */
#define SHARE_0 a2, a4, a6, t1
#define SHARE_1 a3, a5, a7, t2
#define PLAIN t3, t4, t5, t6

#endif
