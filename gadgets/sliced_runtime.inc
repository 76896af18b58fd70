/* The loops that compiled circuits call between their cycles. Each takes pointers from a0 and the
 * number of words in a3, and ORs anything wrong into the fault flags, s11.
 *
 *      merge    to, first, second      the leading lanes of first and the trailing ones of second
 *      compare  first, second          the leading lanes of first against the trailing of second
 *      check    words                  the copies within each word
 *      wipe     words
 *
 * A loop ends on its counter and then checks its pointer, so one fault cannot shorten it unseen. */
.ifndef .Lsliced_runtime_included
.set .Lsliced_runtime_included, 1
.include "sliced.inc"

.macro begin_words name
        .type   sliced.\name, @function
sliced.\name:
.L\name:
        slli    a4, a3, 2
        add     a4, a4, a0
.endm

.macro end_words name
        addi    a0, a0, 4
        addi    a3, a3, -1
        bgtz    a3, 1b
        xor     a4, a4, a0
        or      s11, s11, a4
        ret
        ret                             /* in case the first is skipped */
        .size   sliced.\name, . - sliced.\name
.endm

.macro sliced_runtime shares, copies, time_copies, leading, first_shares
        .section .text.sliced_runtime, "ax"
        .balign 4
        .if \time_copies > 1
        begin_words merge
        li      a5, \leading
1:      lw      a6, 0(a1)
        lw      a7, 0(a2)
        and     a6, a6, a5
        andn    a7, a7, a5
        or      a6, a6, a7
        sw      a6, 0(a0)
        addi    a1, a1, 4
        addi    a2, a2, 4
        end_words merge

        /* The halves have different masks, so their XOR is a sharing of zero. Only that is opened. */
        begin_words compare
        li      a5, \leading
        li      a2, \first_shares
1:      lw      a7, 0(a1)
        lw      a6, 0(a0)
        srli    a7, a7, 16 / \copies
        xor     a6, a6, a7
        and     a6, a6, a5
        addi    a1, a1, 4
        .irp distance, 2, 1
        .if \distance < \shares
        srli    t0, a6, \distance
        xor     a6, a6, t0
        .endif
        .endr
        and     a6, a6, a2
        or      s11, s11, a6
        end_words compare
        .endif

        .if \copies > 1
        begin_words check
1:      lw      a6, 0(a0)
        sl_check a6
        end_words check
        .endif

        .if \copies > 1 || \time_copies > 1
        begin_words wipe
1:      sw      zero, 0(a0)
        end_words wipe
        .endif
.endm

.endif
