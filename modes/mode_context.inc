/* The context of a mode, and the steps that all modes take with it. It is in CONTEXT throughout.
 *
 * STREAM is the shared block that the next text is added to. BUFFER has the USED bytes of a block
 * that is not yet absorbed, or for CTR the next counter. A full block waits there for more text,
 * because most modes treat the last one differently. */
#ifndef TESSERA_MODE_CONTEXT_INC
#define TESSERA_MODE_CONTEXT_INC
#include "trap.h"
.include "boolean.inc"
.include "function.inc"

#define CONTEXT s0

#define SELF 0                          /* its own address, from init to final */
#define USED 4
#define FRESH 8                         /* the bytes until the key is refreshed */
#define STAGE 12                        /* the mode's own */
#define OPENING 16                      /* all ones in an opener, which has the next four too */
#define MESSAGE 20
#define CAPACITY 24
#define WRITTEN 28
#define OVERFLOWED 32
#define BUFFER 36
#define STREAM 52

/* Describes the cipher of the modes that follow. Sizes are in bytes, and all but that of the
 * schedule are of one share. The shares of STREAM lie `stride` apart, if that is not a block. */
.macro mode_cipher shares, block, key, schedule, stride=0
        .set .Lshares, \shares
        .set .Lblock, \block
        .set .Lkey_bytes, \key
        .set .Lstride, \stride
        .if .Lstride == 0
        .set .Lstride, \block
        .endif
        .set .Linput, STREAM + .Lshares * .Lstride
        .set .Lkey, .Linput + .Lshares * .Lstride
        .set .Lschedule, .Lkey + .Lshares * .Lkey_bytes
        .set .Lcontext, .Lschedule + (\schedule)
        .set .Lfresh_bytes, 1024
        .set .Lfallible, 0
.endm

/* Begins a function that only its own file calls. */
.macro helper name
        .section .text.\name, "ax"
        .balign 4
        .type \name, @function
\name:
.endm

.macro require_started
        lw      t0, SELF(a0)
        beq     t0, a0, .Lstarted\@
        refuse(REFUSED_CONTEXT)
.Lstarted\@:
.endm

.macro start_context
        sw      CONTEXT, SELF(CONTEXT)
        wipe    USED, BUFFER, 4, CONTEXT
.endm

/* No two shares of a word lie 12 bytes apart, but a schedule may begin with shares of the key. */
.macro wipe_context
        .if .Lcontext < 1024
        .irp first, 0, 4, 8
        wipe    (.Lschedule + \first), .Lcontext, 12, CONTEXT
        .endr
        .irp first, 0, 4, 8
        wipe    \first, .Lschedule, 12, CONTEXT
        .endr
        .else
        mv      a0, CONTEXT
        li      a1, .Lcontext
        jal     tessera_wipe
        .endif
.endm

/* For a function on a whole message: makes room for a context below its frame, or gives it back. */
.macro move_stack direction
        .set .Lroom, \direction * ((.Lcontext + 15) & -16)
        .if .Lcontext < 2000
        addi    sp, sp, .Lroom
        .else
        li      t0, .Lroom
        add     sp, sp, t0
        .endif
.endm

.macro refresh_key base, offset=0
        .if .Lshares > 1
        addi    a0, \base, \offset
        li      a1, .Lkey_bytes
        li      a2, .Lshares
        jal     tessera_refresh
        .endif
.endm

/* Copies one share of a key, of whole pairs of words. */
.macro copy_key_share to, to_base, from, from_base
        .set .Lword, 0
        .rept .Lkey_bytes / 8
        lw      a4, \from + .Lword(\from_base)
        lw      a6, \from + .Lword + 4(\from_base)
        sw      a4, \to + .Lword(\to_base)
        sw      a6, \to + .Lword + 4(\to_base)
        .set .Lword, .Lword + 8
        .endr
        forget  a4, a6
.endm

/* Starts the context with the caller's key, which is in a saved register. */
.macro take_key key
        start_context
        refresh_key \key
        .set .Lshare, 0
        .rept .Lshares
        copy_key_share (.Lkey+.Lshare), CONTEXT, .Lshare, \key
        .set .Lshare, .Lshare + .Lkey_bytes
        .endr
.endm

/* Defines the helper that gives the key of a block cipher's context fresh shares and a schedule. */
.macro define_rekey name, cipher
helper \name\()_rekey
        enter   16, ra
        refresh_key CONTEXT, .Lkey
        addi    a0, CONTEXT, .Lschedule
        addi    a1, CONTEXT, .Lkey
        jal     \cipher\()_expand
        li      t0, .Lfresh_bytes
        sw      t0, FRESH(CONTEXT)
        leave   16, ra
.endm

/* Encrypts one block of the context into another. */
.macro encrypt_within cipher, to, from
        addi    a0, CONTEXT, \to
        addi    a1, CONTEXT, \from
        addi    a2, CONTEXT, .Lschedule
        jal     \cipher\()_encrypt
.endm

/* Fills BUFFER from a register that points to bytes, and changes that. take_key clears up. */
.macro fill_buffer from, bytes
        addi    t0, CONTEXT, BUFFER
        addi    t1, t0, \bytes
.Lfill\@:
        lbu     a4, 0(\from)
        lbu     a6, 1(\from)
        addi    \from, \from, 2
        sb      a4, 0(t0)
        sb      a6, 1(t0)
        addi    t0, t0, 2
        bne     t0, t1, .Lfill\@
.endm

/* Gives `words` at `to` fresh shares, `apart` from one another, of those at `from` or of zero. The
 * last mask stays in t1. */
.macro share_words to, words, apart, from
        .set .Lword, 0
        .rept \words
        .ifb \from
        li      t0, 0
        .else
        lw      t0, \from + .Lword(CONTEXT)
        .endif
        .if .Lshares > 1
        rbgsamp t1
        sw      t1, \to + \apart + .Lword(CONTEXT)
        xor     t0, t0, t1
        .endif
        sw      t0, \to + .Lword(CONTEXT)
        .set .Lword, .Lword + 4
        .endr
        forget  t0
.endm

/* Puts `marker` and zeros in what is left of BUFFER, if anything is. */
.macro pad_buffer marker
        lw      t0, USED(CONTEXT)
        addi    t1, CONTEXT, .Lblock
        add     t0, t0, CONTEXT
        li      t2, \marker
        beq     t0, t1, .Lpadded\@
.Lpad\@:
        sb      t2, BUFFER(t0)
        li      t2, 0
        addi    t0, t0, 1
        bne     t0, t1, .Lpad\@
.Lpadded\@:
.endm

#endif
