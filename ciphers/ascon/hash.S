/* Ascon-Hash256 and Ascon-XOF128, for every variant. STAGE is 1 once squeezing has begun, and
 * STREAM is then a copy of the rate, of which USED bytes are gone. */
#include "state.inc"

#define DIGEST_BYTES 32

ascon_context 8
define_pieces ascon_hash, crypts=0, absorbs=1, keyed=0

        begin_blocks ascon_hash, s4
1:      mv      a0, IN
        add_word 0, 0
        permute_state
        addi    IN, IN, .Lblock
        bne     IN, END, 1b
        forget  TEMPORARIES
        end_blocks s4

.macro define_init name, initial
function \name
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        start_context
        start_state \initial
        permute_state
        forget  TEMPORARIES
        leave   16, ra, CONTEXT
end_function \name
.endm

define_init ascon_hash_init, 0x0000080100cc0002
define_init ascon_xof_init, 0x0000080000cc0003

        .global ascon_hash_update
function ascon_xof_update
ascon_hash_update:
        require_started
        lw      t0, STAGE(a0)
        beqz    t0, 1f
        refuse(REFUSED_CONTEXT)
1:      enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        mv      a3, a2
        mv      a2, a1
        li      a1, 0
        jal     ascon_hash_pieces
        leave   16, ra, CONTEXT
end_function ascon_xof_update

function ascon_xof_squeeze
        require_started
        enter   16, ra, CONTEXT, OUT, END
        mv      CONTEXT, a0
        mv      OUT, a1
        add     END, a1, a2
        lw      t0, STAGE(CONTEXT)
        bnez    t0, 3f
        flush_buffer ascon_hash
        pad_buffer 1
        mv      a0, CONTEXT
        add_word BUFFER, 0
        li      t0, 1
        sw      t0, STAGE(CONTEXT)
1:      permute_state
        take_words 0, 1
        sw      zero, USED(CONTEXT)
3:      lw      a2, USED(CONTEXT)
        li      a3, .Lblock
        beq     OUT, END, 5f
        beq     a2, a3, 1b
        add     a0, CONTEXT, a2
4:      lbu     a4, STREAM(a0)
        .if .Lshares > 1
        lbu     a5, STREAM + .Lstride(a0)
        .endif
        addi    a0, a0, 1
        addi    a2, a2, 1
        .if .Lshares > 1
        b_unmask a4, a4, a5
        .endif
        sb      a4, 0(OUT)
        addi    OUT, OUT, 1
        sw      a2, USED(CONTEXT)
        beq     a2, a3, 3b
        bne     OUT, END, 4b
5:      forget  a4, a5
        leave   16, ra, CONTEXT, OUT, END
end_function ascon_xof_squeeze

function ascon_xof_final
        enter   16, CONTEXT
        mv      CONTEXT, a0
        wipe_context
        leave   16, CONTEXT
end_function ascon_xof_final

function ascon_hash_final
        enter   16, ra, CONTEXT
        mv      CONTEXT, a0
        li      a2, DIGEST_BYTES
        jal     ascon_xof_squeeze
        mv      a0, CONTEXT
        jal     ascon_xof_final
        leave   16, ra, CONTEXT
end_function ascon_hash_final

/* Takes the arguments of ascon_xof. */
.macro hash_on_stack init
        enter   32, ra, s1, s2, s3, s4
        move_stack -1
        mv      s1, a0
        mv      s2, a1
        mv      s3, a2
        mv      s4, a3
        mv      a0, sp
        jal     \init
        mv      a0, sp
        mv      a1, s3
        mv      a2, s4
        jal     ascon_xof_update
        mv      a0, sp
        mv      a1, s1
        mv      a2, s2
        jal     ascon_xof_squeeze
        mv      a0, sp
        jal     ascon_xof_final
        move_stack 1
        leave   32, ra, s1, s2, s3, s4
.endm

function ascon_xof
        hash_on_stack ascon_xof_init
end_function ascon_xof

function ascon_hash
        mv      a3, a2
        mv      a2, a1
        li      a1, DIGEST_BYTES
        hash_on_stack ascon_hash_init
end_function ascon_hash
