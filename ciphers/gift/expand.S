/* The key schedule of every variant. It is linear, so each share is expanded alone.
 *
 *   W0..W3  four successive key words, big-endian     LOW, HIGH  temporaries
 *   a0  the schedule     a1  the key     NEXT, END  the loop
 *
 * The registers are cleared between the shares. */
#include "layout.inc"
.include "function.inc"

#define W0 a2
#define W1 a3
#define W2 a4
#define W3 a5
#define LOW a6
#define HIGH a7
#define NEXT t0
#define END t1

/* Eight updates bring a word back, so w[t + 32] is w[t]. */
#define PERIOD 32

/* Stores w[t] and turns it into w[t + 4], whose halves are rotated right by 2 and by 12. */
.macro step word, t
        rev8    LOW, \word
        twist   LOW
        sw      LOW, WORD(\t)(NEXT)
        pack    LOW, \word, \word
        rori    LOW, LOW, 12
        srli    HIGH, \word, 16
        pack    HIGH, HIGH, HIGH
        rori    HIGH, HIGH, 2
        pack    \word, LOW, HIGH
.endm

.macro expand_share share
        lw      W0, 16 * \share + 12(a1)
        lw      W1, 16 * \share + 8(a1)
        lw      W2, 16 * \share + 4(a1)
        lw      W3, 16 * \share(a1)
        .irp word, W0, W1, W2, W3
        rev8    \word, \word
        .endr
        addi    NEXT, a0, SCHEDULE_SHARE * \share
        addi    END, NEXT, 4 * PERIOD
1:      step    W0, 0
        step    W1, 1
        step    W2, 2
        step    W3, 3
        addi    NEXT, NEXT, 16
        bne     NEXT, END, 1b

        lw      W2, WORD(-1)(END)
        .irp t, 0, 2, 4, 6, 8
        lw      W0, WORD(\t - PERIOD)(END)
        lw      W1, WORD(\t + 1 - PERIOD)(END)
        sw      W0, WORD(\t)(END)
        sw      W1, WORD(\t + 1)(END)
        .endr
        sw      W2, WORD(-1 - PERIOD)(END)
        forget  W0, W1, W2, W3, LOW, HIGH
.endm

function gift_expand
        expand_share 0
#if GIFT_SHARES > 1
        expand_share 1
#endif
        ret
end_function gift_expand
