/* The functions of mode_aead.h. After mode_cipher, `define_aead ascon` makes them of the helpers
 * that mode_pieces.inc needs for the name ascon_aead, and of two more:
 *
 *   ascon_aead_start(a1 associated data, a2 its length)  finds the key in the context and the nonce
 *                                                        in BUFFER, and makes ready for the text
 *   ascon_aead_finish                                    leaves the tag in STREAM */
#include "mode_tags.inc"

/* Takes the first five arguments of an init. */
.macro start_aead cipher
        mv      CONTEXT, a0
        mv      s1, a1
        mv      s2, a3
        mv      s3, a4
        fill_buffer a2, 16
        take_key s1
        mv      a1, s2
        mv      a2, s3
        jal     \cipher\()_aead_start
.endm

/* Takes the arguments of a function on a whole text, keeps its first four in s1 to s4, and prepares
 * those of an init. */
.macro aead_on_stack
        enter   32, ra, s1, s2, s3, s4
        move_stack -1
        mv      s1, a0
        mv      s2, a1
        mv      s3, a2
        mv      s4, a3
        mv      a0, sp
        mv      a1, a7
        mv      a2, a6
        mv      a3, a4
        mv      a4, a5
.endm

.macro define_aead cipher, keyed
        define_pieces \cipher\()_aead, crypts=1, absorbs=1, keyed=\keyed
        define_compare \cipher\()_aead

function \cipher\()_seal_init
        enter   32, ra, CONTEXT, s1, s2, s3
        start_aead \cipher
        leave   32, ra, CONTEXT, s1, s2, s3
end_function \cipher\()_seal_init

function \cipher\()_seal_update
        require_started
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        jal     \cipher\()_aead_pieces
        leave   16, ra, CONTEXT
end_function \cipher\()_seal_update

function \cipher\()_seal_final
        require_started
        enter   16, ra, CONTEXT, s1
        mv      CONTEXT, a0
        mv      s1, a1
        jal     \cipher\()_aead_finish
        give_tag s1
        wipe_context
        leave   16, ra, CONTEXT, s1
end_function \cipher\()_seal_final

function \cipher\()_open_init
        enter   32, ra, CONTEXT, s1, s2, s3, s4, s5
        mv      s4, a5
        mv      s5, a6
        start_aead \cipher
        li      t0, -1
        sw      t0, OPENING(CONTEXT)
        sw      s4, MESSAGE(CONTEXT)
        sw      s5, CAPACITY(CONTEXT)
        leave   32, ra, CONTEXT, s1, s2, s3, s4, s5
end_function \cipher\()_open_init

function \cipher\()_open_update
        require_started
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        mv      a3, a2
        mv      a2, a1
        lw      t0, WRITTEN(CONTEXT)
        lw      t1, CAPACITY(CONTEXT)
        lw      a1, MESSAGE(CONTEXT)
        sub     t1, t1, t0
        bgtu    a3, t1, 2f
        add     a1, a1, t0
        add     t0, t0, a3
        sw      t0, WRITTEN(CONTEXT)
        jal     \cipher\()_aead_pieces
1:      forget  a1                      /* SEC: after a skip, it could pass for the received tag. */
        leave   16, ra, CONTEXT
2:      li      t0, -1
        sw      t0, OVERFLOWED(CONTEXT)
        j       1b
end_function \cipher\()_open_update

function \cipher\()_open_final
        require_started
        enter   32, ra, CONTEXT, s1, s2, s3, s4, s5, s6
        lw      s5, MESSAGE(a0)         /* SEC: one wipe needs no CONTEXT. */
        lw      s6, WRITTEN(a0)
        mv      CONTEXT, a0
        mv      s1, a1
        jal     \cipher\()_aead_finish
        li      s2, 16
        compare_twice \cipher\()_aead, s1, s2, s3, s4
        .irp verdict, s3, s4
        lw      t0, OVERFLOWED(CONTEXT)
        or      \verdict, \verdict, t0
        .endr
        tag_wipe s3, s5, s6, 1
        lw      a1, MESSAGE(CONTEXT)
        lw      a2, WRITTEN(CONTEXT)
        tag_wipe s4, a1, a2, 1
        wipe_context
        return_verdicts s3, s4, 32, CONTEXT, s1, s2, s3, s4, s5, s6
end_function \cipher\()_open_final

function \cipher\()_seal_bytes
        aead_on_stack
        jal     \cipher\()_seal_init
        mv      a0, sp
        mv      a1, s1
        mv      a2, s3
        mv      a3, s4
        jal     \cipher\()_seal_update
        mv      a0, sp
        mv      a1, s2
        jal     \cipher\()_seal_final
        move_stack 1
        leave   32, ra, s1, s2, s3, s4
end_function \cipher\()_seal_bytes

function \cipher\()_open_bytes
        aead_on_stack
        mv      a5, s1
        mv      a6, s4
        jal     \cipher\()_open_init
        mv      a0, sp
        mv      a1, s3
        mv      a2, s4
        jal     \cipher\()_open_update
        mv      a0, sp
        mv      a1, s2
        jal     \cipher\()_open_final
        tag_wipe a0, s1, s4, 1          /* SEC: in case that call was skipped */
        move_stack 1
        return_verdicts a0, a0, 32, s1, s2, s3, s4
end_function \cipher\()_open_bytes
.endm
