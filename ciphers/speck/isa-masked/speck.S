/* Speck-64/128 on two Boolean shares, with the software adder.
 *
 * layout.inc has the register map. In addition:
 *
 *   KEY  the round key's address       LAST  where the loop ends       ROUND  its number in expand
 *
 * The linear part of a round is done on share 0, then on share 1, with loop work in between. Each
 * sum has a fresh mask, so the XORs that follow it never cancel one. */
#include "layout.inc"
.include "adder.inc"

#define KEY a2
#define LAST a3
#define ROUND s0
#define TEMPORARIES t3, t4, t5, t6, a1, t0

/* Stores the round key and computes the next. Given a label, leaves there after the last key. */
.macro expand_round l, l_1, done
        sw      K, 0(a0)
        rori    \l, \l, 8
        addi    a0, a0, KEY_BYTES
        sw      K_1, 4 - KEY_BYTES(a0)
        rori    \l_1, \l_1, 8
        .ifnb \done
        li      t0, ROUNDS - 1
        beq     ROUND, t0, \done
        .endif
        b_add   \l, \l_1, \l, \l_1, K, K_1, TEMPORARIES
        xor     \l, \l, ROUND
        rori    K, K, 32 - 3
        xor     K, K, \l
        addi    ROUND, ROUND, 1
        rori    K_1, K_1, 32 - 3
        xor     K_1, K_1, \l_1
        nop
.endm

function speck_expand
        enter   16, ROUND
        load_key
        li      ROUND, 0
1:      expand_round L0, L0_1
        expand_round L1, L1_1
        expand_round L2, L2_1, 2f
        j       1b
2:      forget  t1, t2, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   16, ROUND
end_function speck_expand

.macro mix x, y, k, offset
        lw      \k, \offset(KEY)
        rori    \y, \y, 32 - 3
        xor     \x, \x, \k
        xor     \y, \y, \x
.endm

function speck_encrypt
        block   lw, a1
        addi    LAST, KEY, KEY_BYTES * ROUNDS
1:      rori    X, X, 8
        nop
        rori    X_1, X_1, 8
        b_add   X, X_1, X, X_1, Y, Y_1, TEMPORARIES
        mix     X, Y, K, 0
        addi    KEY, KEY, KEY_BYTES
        mix     X_1, Y_1, K_1, (4 - KEY_BYTES)
        bne     KEY, LAST, 1b
        block   sw, a0
        forget  t0, t1, t2, a1, a4, a5, a6, a7, t3, t4, t5, t6
        ret
end_function speck_encrypt

.macro unmix x, y, k, offset
        lw      \k, \offset(KEY)
        xor     \y, \y, \x
        xor     \x, \x, \k
        rori    \y, \y, 3
.endm

function speck_decrypt
        block   lw, a1
        mv      LAST, KEY
        addi    KEY, KEY, KEY_BYTES * ROUNDS
1:      unmix   X, Y, K, -KEY_BYTES
        addi    KEY, KEY, -KEY_BYTES
        unmix   X_1, Y_1, K_1, 4
        b_sub   X, X_1, X, X_1, Y, Y_1, TEMPORARIES
        rori    X, X, 32 - 8
        nop
        rori    X_1, X_1, 32 - 8
        bne     KEY, LAST, 1b
        block   sw, a0
        forget  t0, t1, t2, a1, a4, a5, a6, a7, t3, t4, t5, t6
        ret
end_function speck_decrypt
