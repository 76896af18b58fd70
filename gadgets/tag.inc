/* The end of an AEAD's decryption: comparing tags, and wiping the text of a forgery.
 *
 * tag_compare_plain, tag_compare_isa (two shares, software) and tag_compare_ise (two shares, Xmask)
 * take a0, which points to the right tag, and a1, which points to the received one. A tag is 16
 * aligned bytes for each share, and the two tags need independent masks. They leave a0 = 0 if the
 * tags are equal and -1 if not, take constant time, overwrite the right tag with zeros unless `keep`
 * is set, and change a2..a7, t0 and t1.
 *
 * The masked ones fold the difference by rotations until each of its 32 bits is the verdict, so
 * opening that word reveals nothing else. */
.ifndef .Ltag_included
.set .Ltag_included, 1
.include "function.inc"
.include "xmask.inc"

.macro tag_clear keep, offset
        .if \keep == 0
        sw      zero, \offset(a0)
        .endif
.endm

.macro tag_compare_plain keep=0
        .irp offset, 0, 4, 8, 12
        lw      a4, \offset(a0)
        lw      a6, \offset(a1)
        tag_clear \keep, \offset
        .if \offset == 0
        xor     a2, a4, a6
        .else
        xor     a4, a4, a6
        or      a2, a2, a4
        .endif
        .endr
        snez    a0, a2
        neg     a0, a0
.endm

.macro tag_load_word offset, keep
        lw      a4, \offset(a0)
        lw      a6, \offset(a1)
        lw      a5, \offset + 16(a0)
        lw      a7, \offset + 16(a1)
        tag_clear \keep, \offset
.endm

/* (even, odd) = the bits in which one word of the tags agrees */
.macro tag_agreement even, odd, offset, keep
        tag_load_word \offset, \keep
        xnor    \even, a4, a6
        .if \keep
        nop
        .endif
        tag_clear \keep, (\offset + 16)
        xor     \odd, a5, a7
.endm

/* (a2, a3) &= (a4, a5), which is independently masked. Each product enters its XOR on the port of
 * the factor that the next AND keeps, so it never meets the other share of a factor. */
.macro tag_and
        rbgsamp t0
        and     a6, a2, a4
        xor     a6, a6, t0
        and     t1, a2, a5
        xor     a2, a6, t1
        and     a7, a3, a5
        xor     a7, a7, t0
        and     a3, a3, a4
        xor     a3, a7, a3
.endm

.macro tag_compare_isa keep=0
        tag_agreement a2, a3, 0, \keep
        .irp offset, 4, 8, 12
        tag_agreement a4, a5, \offset, \keep
        tag_and
        .endr
        .irp distance, 16, 8, 4, 2, 1
        rbgsamp t0
        rori    a4, a2, \distance
        xor     a4, t0, a4
        rori    a5, a3, \distance
        xor     a5, t0, a5
        tag_and
        .endr
        xnor    a0, a2, a3
.endm

.macro tag_compare_ise keep=0
        .irp offset, 0, 4, 8, 12
        tag_load_word \offset, \keep
        .if \offset == 0
        mask.b.xor a2, a4, a6
        .else
        mask.b.xor a4, a4, a6
        mask.b.ior a2, a2, a4
        .endif
        tag_clear \keep, (\offset + 16)
        .endr
        .irp distance, 16, 8, 4, 2, 1
        mask.b.rori a4, a2, \distance
        mask.b.ior  a2, a2, a4
        .endr
        mask.b.unmask a0, a2
.endm

/* Leaves a frame that `enter` opened with ra and the `saved` registers, and returns 0 only if both
 * verdicts are. SEC: no one instruction of this is needed for that. */
.macro return_verdicts one, other, bytes, saved:vararg
        .rept 2
        or      a0, \one, \other
        lw      ra, 0(sp)
        .endr
        leave   \bytes, ra, \saved
        ret
.endm

/* If `verdict`, which is public, is not zero: clears all `shares` (1 or 2) of the `length` bytes at
 * `text`, whatever their alignment. Changes `text` and `length`. */
.macro tag_wipe verdict, text, length, shares
        beqz    \verdict, .Lwiped\@
        beqz    \length, .Lwiped\@
        .if \shares == 2
        slli    \length, \length, 1
        .elseif \shares != 1
        .error "tag_wipe takes 1 or 2 shares"
        .endif
        add     \length, \text, \length
.Lwipe\@:
        sb      zero, 0(\text)
        addi    \text, \text, 1
        bne     \text, \length, .Lwipe\@
.Lwiped\@:
.endm

/* Compares the tag at `right` in the frame with the one that the slot `received` points to, and wipes
 * the text of a forgery, which the slots `text` and `length` describe. SEC: does all of it twice, with
 * no register in common, and leaves the verdicts in a0 and a1. Changes the slot `spare`. If the text was
 * written by copies of its slots in `registers`, the second wipe takes those. */
.macro tag_check compare, shares, right, received, text, length, spare, registers:vararg
        .set .Lcopies, 0
        .ifnb \registers
        .set .Lcopies, 1
        .endif
        .irp keep, 1, 0
        addi    a0, sp, \right
        lw      a1, \received(sp)
        \compare \keep
        .if \keep
        sw      a0, \spare(sp)
        .endif
        .if \keep || !.Lcopies
        lw      a1, \text(sp)
        lw      a2, \length(sp)
        tag_wipe a0, a1, a2, \shares
        .else
        tag_wipe a0, \registers, \shares
        .endif
        .endr
        lw      a1, \spare(sp)
        forget  t0, t1, a2, a3, a4, a5, a6, a7
.endm

.endif
