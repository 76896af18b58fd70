/* The inner loop of stream.S, which keeps the state in the registers that mode.inc describes.
 *
 * ascon_blocks(state, output or null, input, bytes, opening) takes whole, aligned blocks of plain
 * text. It opens only the rate, and only if there is an output. */
.include "boolean.inc"

#define STOP 64                         /* where READ ends */
#define STATE_AT 68

/* Writes a word of the rate at a1, plus the bytes at a0 if `adding`. */
.macro publish_word offset, adding, even, odd, even_1, odd_1
        .ifb \even_1
        squeeze_word \offset, \even, \odd, \adding
        .else
        b_publish a2, \even, \even_1
        b_publish t0, \odd, \odd_1
        squeeze_word \offset, a2, t0, \adding
        .endif
.endm

.macro publish_rate adding
#if ASCON_SHARES == 1
        publish_word 0, \adding, X0
        publish_word 8, \adding, X1
#else
        publish_word 0, \adding, X0, X0_1
        publish_word 8, \adding, X1, X1_1
#endif
.endm

.macro absorb_block
        absorb  X0, X1
.endm

.macro seal_block
        absorb  X0, X1
        publish_rate 0
.endm

.macro open_block
        publish_rate 1
        mv      a0, a1
        absorb  X0, X1
.endm

.macro each_plain_block step
1:      addi    t0, a0, RATE
        sw      t0, READ(sp)
        addi    t0, a1, RATE
        sw      t0, WRITE(sp)
        \step
        jal     rounds8
        lw      a0, READ(sp)
        lw      t0, STOP(sp)
        lw      a1, WRITE(sp)
        bne     a0, t0, 1b
.endm

function ascon_blocks
        enter   80, SAVED, ra
        sw      a0, STATE_AT(sp)
        add     a3, a2, a3
        sw      a3, STOP(sp)
        each_word lw, a0, WHOLE_STATE
        mv      a0, a2
        beqz    a1, 3f
        bnez    a4, 2f
        each_plain_block seal_block
        j       4f
2:      each_plain_block open_block
        j       4f
3:      each_plain_block absorb_block
4:      lw      a0, STATE_AT(sp)
        each_word sw, a0, WHOLE_STATE
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   80, SAVED, ra
end_function ascon_blocks
