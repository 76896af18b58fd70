/* Speck, unrolled, for variants in which ADD, SUB, XOR and RORI are one instruction each.
 *
 * layout.inc has the register map. Arithmetic stands between the accesses to the two shares of a
 * round key, and all that does not need a masked sum runs while the adder works on it. */
#include "layout.inc"

.macro expand_round l
        .if .Lround < ROUNDS - 1
        RORI    \l, \l, 8
        sw      K, KEY_BYTES * .Lround(a0)
        ADD     \l, \l, K
        masked sw K_1, KEY_BYTES * .Lround + 4(a0)
        RORI    K, K, 32 - 3
        .if .Lround
        xori    \l, \l, .Lround
        .endif
        XOR     K, K, \l
        .endif
        .set .Lround, .Lround + 1
.endm

function speck_expand
        load_key
        .set .Lround, 0
        .rept ROUNDS / 3
        expand_round L0
        expand_round L1
        expand_round L2
        .endr
        sw      K, KEY_BYTES * (ROUNDS - 1)(a0)
        masked nop
        masked sw K_1, KEY_BYTES * (ROUNDS - 1) + 4(a0)
        forget  K, L0, L1, L2
        forget_shares K_1, L0_1, L1_1, L2_1
        ret
end_function speck_expand

.macro finish
        block   sw, a0
        forget  K, X, Y
        forget_shares K_1, X_1, Y_1
        ret
.endm

function speck_encrypt
        block   lw, a1
        RORI    X, X, 8
        .set .Lkey, 0
        .rept ROUNDS
        .set .Lnext_rotation, 8 & (.Lkey < KEY_BYTES * (ROUNDS - 1))
        ADD     X, X, Y
        lw      K, .Lkey(a2)
        RORI    Y, Y, 32 - 3
        masked lw K_1, .Lkey + 4(a2)
#ifdef XMASK2
        XOR     Y, Y, K
        XOR     Y, Y, X
        mask.b.xorror X, X, K, .Lnext_rotation
#else
        XOR     X, X, K
        XOR     Y, Y, X
        .if .Lnext_rotation
        RORI    X, X, .Lnext_rotation
        .endif
#endif
        .set .Lkey, .Lkey + KEY_BYTES
        .endr
        finish
end_function speck_encrypt

/* A round leaves its rotation of X to the next, which fetches its key in the meantime. */
function speck_decrypt
        block   lw, a1
        .set .Lkey, KEY_BYTES * (ROUNDS - 1)
        .set .Lrotation, 0
        .rept ROUNDS
        lw      K, .Lkey(a2)
#ifdef XMASK2
        RORI    Y, Y, 3
        lw      K_1, .Lkey + 4(a2)
        mask.b.rorxor Y, X, Y, .Lrotation + 3
        mask.b.rorxor X, X, K, .Lrotation
#else
        masked nop
        masked lw K_1, .Lkey + 4(a2)
        .if .Lrotation
        RORI    X, X, .Lrotation
        .endif
        XOR     Y, Y, X
        RORI    Y, Y, 3
        XOR     X, X, K
#endif
        SUB     X, X, Y
        .set .Lkey, .Lkey - KEY_BYTES
        .set .Lrotation, 32 - 8
        .endr
        RORI    X, X, .Lrotation
        finish
end_function speck_decrypt
