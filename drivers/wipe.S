/* The end of a function that WIPED defines in wipe.h. The core has noted how deep the stack went,
 * and the frame holds ra and what the core had noted before. */
#include "soc.h"
.include "function.inc"

#define RUN 256 /* bytes of stores in a row */

/* A store is as long as the word that it clears, so the first run is entered part of the way. */
function wipe_and_return
        csrr    t0, CSR_STACK_LOWEST
        lw      t1, 4(sp)
        lw      ra, 0(sp)
        bltu    t0, t1, 1f
        csrw    CSR_STACK_LOWEST, t1
1:      csrr    t1, CSR_STACK_LIMIT     /* the heap may have grown into that room since */
        bgeu    t0, t1, 5f
        mv      t0, t1
5:      sub     t1, t0, sp
        andi    t1, t1, RUN - 1
        sub     t0, t0, t1
2:      auipc   t2, 0
        add     t2, t2, t1
        beq     t0, sp, 4f
        jr      16(t2)
3:      .set .Lword, 0
        .rept RUN / 4
        sw      zero, .Lword(t0)
        .set .Lword, .Lword + 4
        .endr
        addi    t0, t0, RUN
        bne     t0, sp, 3b
4:      forget  t3, t4, t5, t6, a1, a2, a3, a4, a5, a6, a7
        addi    sp, sp, 16
        ret
end_function wipe_and_return
