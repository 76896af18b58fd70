/* The functions of mode_ctr.h for a bitsliced cipher, with a counter in each lane. A block of the
 * mode is then one of the cipher's in every lane, and so is its key. `suffix` is _shares, or with
 * one share _bytes. */
#include "mode_ctr.inc"

#define LANE s4

.macro define_ctr_lanes cipher, suffix, shares, lanes, bytes, schedule
        mode_cipher \shares, (\lanes * \bytes), \bytes, \schedule
        .set .Lfresh_bytes, 16 * .Lblock
        .set .Lfallible, 1

helper \cipher\()_ctr_rekey
        enter   16, ra, LANE
        refresh_key CONTEXT, .Lkey
        .set .Lshare, 0
        .rept .Lshares
        mv      t0, CONTEXT
        addi    t1, CONTEXT, .Lblock
1:      copy_key_share (.Linput+.Lshare*.Lblock), t0, (.Lkey+.Lshare*\bytes), CONTEXT
        addi    t0, t0, \bytes
        bne     t0, t1, 1b
        .set .Lshare, .Lshare + 1
        .endr
        addi    a0, CONTEXT, .Lschedule
        addi    a1, CONTEXT, .Linput
        jal     \cipher\()_expand\suffix
        mv      LANE, a0
        addi    a0, CONTEXT, .Linput
        li      a1, .Lshares * .Lblock
        jal     tessera_wipe
        li      t0, .Lfresh_bytes
        sw      t0, FRESH(CONTEXT)
        mv      a0, LANE
        leave   16, ra, LANE

        begin_blocks \cipher\()_ctr, LANE
        bnez    OUT, 1f
        mv      END, IN
        j       3f
1:      mv      a0, CONTEXT
        addi    a3, IN, .Lblock
2:      lw      t0, 0(IN)
        addi    IN, IN, 4
        open_stream lw, 4
        xor     t0, t0, a4
        sw      t0, 0(OUT)
        addi    OUT, OUT, 4
        bne     IN, a3, 2b
        forget  t0, a4, a5
3:      mv      LANE, CONTEXT
        addi    a3, CONTEXT, .Lblock
4:      copy_key_share .Linput, LANE, BUFFER, CONTEXT
        count_up \bytes
        addi    LANE, LANE, \bytes
        bne     LANE, a3, 4b
        addi    a0, CONTEXT, STREAM
        addi    a1, CONTEXT, .Linput
        addi    a2, CONTEXT, .Lschedule
        jal     \cipher\()_encrypt\suffix
        bnez    a0, 5f
        bne     IN, END, 1b
5:      end_blocks LANE

        define_ctr_functions \cipher, \bytes
.endm
