/* Simon-64/128 on two Boolean shares with Xmask.
 *
 *   Y, X  the block     K  a round key     U, V  temporaries     a2  the next round key
 *
 * Another instruction always stands between the loads, or the stores, of a word's two shares. */
.include "function.inc"
.include "xmask.inc"

#define Y a4
#define X a6
#define K t1
#define K_1 t2
#define U t3
#define V t5
#define END t0
#define KEY_SHARE 176

/* y ^= f(x) ^ the round key at `offset` */
.macro round y, x, offset
        lw      K, \offset(a2)
        mask.b.rori U, \x, 31
        lw      K_1, KEY_SHARE + \offset(a2)
        mask.b.rori V, \x, 24
        mask.b.and  U, U, V
        mask.b.rori V, \x, 30
        mask.b.xor  U, U, V
        mask.b.xor  U, U, K
        mask.b.xor  \y, \y, U
.endm

.macro block access, pointer
        \access Y, 0(\pointer)
        \access X, 4(\pointer)
        \access a5, 8(\pointer)
        \access a7, 12(\pointer)
.endm

function simon_encrypt
        block   lw, a1
        addi    END, a2, KEY_SHARE
1:      round   Y, X, 0
        round   X, Y, 4
        addi    a2, a2, 8
        bne     a2, END, 1b
        block   sw, a0
        forget  a4, a5, a6, a7, t1, t2, t3, t4, t5, t6
        ret
end_function simon_encrypt

function simon_decrypt
        block   lw, a1
        mv      END, a2
        addi    a2, a2, KEY_SHARE
1:      round   X, Y, -4
        round   Y, X, -8
        addi    a2, a2, -8
        bne     a2, END, 1b
        block   sw, a0
        forget  a4, a5, a6, a7, t1, t2, t3, t4, t5, t6
        ret
end_function simon_decrypt

.macro step oldest, next, newest
        rori    t1, \newest, 3
        xor     t1, t1, \next
        xor     \oldest, \oldest, t1
        rori    t1, t1, 1
        xor     \oldest, \oldest, t1
        andi    t1, a2, ~3 | (0x3c2ce51207a635db >> .Lround & 1)
        xor     \oldest, \oldest, t1
        sw      \oldest, 16 + 4 * .Lround(a0)
        .set .Lround, .Lround + 1
.endm

/* The schedule is linear, so it runs on one share after the other. Share 0 takes the constants,
 * which a2 selects. Each register is cleared before the second share comes to it. */
function simon_expand
        li      a2, -1
1:      .set .Lword, 0
        .irp k, a4, a5, a6, a7
        lw      \k, .Lword(a1)
        sw      \k, .Lword(a0)
        .set .Lword, .Lword + 4
        .endr
        .set .Lround, 0
        .rept 10
        .irp registers, "a4, a5, a7", "a5, a6, a4", "a6, a7, a5", "a7, a4, a6"
        step    \registers
        .endr
        .endr
        .irp k, a4, a5, a6, a7
        li      \k, 0
        .endr
        addi    a0, a0, KEY_SHARE
        addi    a1, a1, 16
        addi    a2, a2, 1
        beqz    a2, 1b
        ret
end_function simon_expand
