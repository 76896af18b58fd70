/* Ascon without masking. The twelve rounds are unrolled, so their constants are immediates, and
 * the eight-round permutation enters at the fifth.
 *
 *   X0..X4  the state, in registers that need no saving as far as they go
 *   a0, a1  temporaries */
#define X0 t1, t2
#define X1 t3, t4
#define X2 t5, t6
#define X3 a6, a7
#define X4 s0, s1
#define SAVED s0, s1
#define TAG_COMPARE tag_compare_plain
#include "../round.inc"

.macro add_product to, negated, other
        andn    a1, \other, \negated
        xor     \to, \to, a1
.endm

/* Chi works in place: a product is the same whether its negated word is the old or the new one. */
.macro substitute a, b, c, d, e
        before_chi xor, \a, \b, \c, \d, \e
        andn    a0, \a, \e
        add_product \a, \b, \c
        add_product \c, \d, \e
        add_product \e, \a, \b
        add_product \b, \c, \d
        after_chi xor, a0, \a, \b, \c, \d, \e
.endm

.macro rounds numbers:vararg
        .irp number, \numbers
        round_constant \number
        add_constant xori, .Leven, .Lodd, X2
        each_half substitute, STATE
        diffuse rori, xor, xnor, a0, a1, STATE
        .endr
.endm

        .section .text.ascon_rounds, "ax"
        .balign 4
rounds12:
        rounds  0, 1, 2, 3
rounds8:
        rounds  4, 5, 6, 7, 8, 9, 10, 11
        ret

#include "../mode.inc"
