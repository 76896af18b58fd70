/* gift_encrypt and gift_decrypt, for every variant. layout.inc explains the order of the bits.
 *
 *   S0..S3  the rows       K0..K3  the key words: w[t] is in K(t mod 4)       T  a temporary
 *   a0  the output     KEY, CONSTANTS  pointers     CONSTANT  this round's     END  of the loop
 *
 * Rows, key words and T are each two registers, share 0 and share 1. Linear steps treat share 0 of
 * all rows and then share 1, so the shares of a row are never neighbours.
 *
 * A variant names the registers from K1 on, lists those to be SAVED, and defines these macros:
 *
 *   add_and z, x, y, filler   z ^= x & y, and the load `filler` (a macro and its arguments)
 *   add_or  z, x, y, filler   z ^= x | y, likewise
 *   add_key a, j, b, k        a ^= j and b ^= k
 *   mix     a, b, c, d        b ^= a, c ^= b, b = ~b; then the S-box's last step, a ^= d & c
 *   unmix   a, b, c, d        its inverse */
#include "layout.inc"

#define S0 a2, a3
#define S1 a4, a5
#define S2 a6, a7
#define S3 t1, t2
#define K0 t5, t6
#define SHARE_0 a2, a4, a6, t1
#define SHARE_1 a3, a5, a7, t2
#define KEY t0
#define CONSTANTS a1
#define UNROLLED 8

        .section .rodata.gift_constants, "a"
        .balign 4
        .word   0                       /* decryption loads one ahead */
constants:
        .set .Lstate, 0
        .rept ROUNDS
        .set .Lstate, (.Lstate << 1 & 0x3f) | (((.Lstate >> 5) ^ (.Lstate >> 4) ^ 1) & 1)
        .set .Lconstant, 1 << (31 ^ TWIST)
        .irp bit, 0, 1, 2, 3, 4, 5
        .set .Lconstant, .Lconstant | ((.Lstate >> \bit & 1) << (\bit ^ TWIST))
        .endr
        .word   .Lconstant
        .endr

.macro load_constant t
        lw      CONSTANT, 4 * (\t)(CONSTANTS)
.endm

.macro key_share register, share, t
        .if \share < GIFT_SHARES
        lw      \register, SCHEDULE_SHARE * \share + WORD(\t)(KEY)
        .endif
.endm

/* Loads w[t] and w[t + 1]. */
.macro load_keys t, j0, j1, k0, k1
        key_share \j0, 0, \t
        key_share \k0, 0, (\t + 1)
        key_share \j1, 1, \t
        key_share \k1, 1, (\t + 1)
.endm

.macro access_share access, offset, base, rows:vararg
        .set .Lword, \offset
        .irp row, \rows
        \access \row, .Lword(\base)
        .set .Lword, .Lword + 4
        .endr
.endm

.macro access_block access, base
        access_share \access, 0, \base, SHARE_0
#if GIFT_SHARES > 1
        access_share \access, 16, \base, SHARE_1
#endif
.endm

#ifdef XMASK2
.macro twist_rows
        .irp row, SHARE_0
        mask.b.rori \row, \row, 16
        mask.b.unzip \row, \row, 2
        mask.b.rori \row, \row, 16
        mask.b.zip \row, \row, 2
        .endr
.endm

.macro permute_and_add a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1
        .irp row, \a0, \d0, \b0, \c0
        mask.b.unzip \row, \row, 2
        .endr
        xor     \a0, \a0, CONSTANT
        mask.b.rori \d0, \d0, 8
        mask.b.rorxor \b0, \b0, \v0, 16
        mask.b.rorxor \c0, \c0, \u0, 24
.endm

.macro add_and_unpermute a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1
        mask.b.xorror \b0, \b0, \v0, 16
        mask.b.xorror \c0, \c0, \u0, 8
        xor     \a0, \a0, CONSTANT
        mask.b.rori \d0, \d0, 24
        .irp row, \a0, \d0, \b0, \c0
        mask.b.zip \row, \row, 2
        .endr
.endm

#else
.macro twist_rows
        .irp row, SHARE_0
        twist   \row
        .endr
#if GIFT_SHARES > 1
        .irp row, SHARE_1
        twist   \row
        .endr
#endif
.endm

.macro permute_row row, distance
        unzip   \row, \row
        unzip   \row, \row
        .if \distance
        rori    \row, \row, \distance
        .endif
.endm

.macro unpermute_row row, distance
        .if \distance
        rori    \row, \row, 32 - \distance
        .endif
        zip     \row, \row
        zip     \row, \row
.endm

.macro each_row move, r0, r1, r2, r3
        \move   \r0, 8
        \move   \r1, 16
        \move   \r2, 24
        \move   \r3, 0
.endm

.macro permute_and_add a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1
        each_row permute_row, \d0, \b0, \c0, \a0
        xor     \a0, \a0, CONSTANT
#if GIFT_SHARES > 1
        each_row permute_row, \d1, \b1, \c1, \a1
#endif
        add_key \b0, \b1, \v0, \v1, \c0, \c1, \u0, \u1
.endm

.macro add_and_unpermute a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1
        add_key \b0, \b1, \v0, \v1, \c0, \c1, \u0, \u1
        xor     \a0, \a0, CONSTANT
        each_row unpermute_row, \d0, \b0, \c0, \a0
#if GIFT_SHARES > 1
        each_row unpermute_row, \d1, \b1, \c1, \a1
#endif
.endm
#endif

/* Round t. The S-box exchanges rows 0 and 3, which enter as a and d and leave as d and a.
 * v is w[t], and u receives w[t + 2]. */
.macro forward t, a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1
        add_and \b0, \b1, \a0, \a1, \c0, \c1, key_share, \u0, 0, (\t + 2)
        add_and \a0, \a1, \b0, \b1, \d0, \d1, key_share, \u1, 1, (\t + 2)
        add_or  \c0, \c1, \a0, \a1, \b0, \b1, load_constant, \t
        mix     \c0, \c1, \d0, \d1, \b0, \b1, \a0, \a1
        permute_and_add \a0, \a1, \b0, \b1, \c0, \c1, \d0, \d1, \v0, \v1, \u0, \u1
.endm

/* Its inverse, given w[t], w[t + 2] and the constant. n receives w[t - 1]. */
.macro inverse t, a0, a1, b0, b1, c0, c1, d0, d1, v0, v1, u0, u1, n0, n1
        add_and_unpermute \a0, \a1, \b0, \b1, \c0, \c1, \d0, \d1, \v0, \v1, \u0, \u1
        unmix   \c0, \c1, \d0, \d1, \b0, \b1, \a0, \a1
        add_or  \c0, \c1, \a0, \a1, \b0, \b1, load_constant, (\t - 1)
        add_and \a0, \a1, \b0, \b1, \d0, \d1, key_share, \n0, 0, (\t - 1)
        add_and \b0, \b1, \a0, \a1, \c0, \c1, key_share, \n1, 1, (\t - 1)
.endm

/* Loads the block, and points at the keys and constants of round `first`. */
.macro begin first
#if GIFT_SHARES > 1
        enter   32, SAVED
#endif
        addi    KEY, a2, 4 * (\first)
        access_block lw, a1
        twist_rows
        la      CONSTANTS, constants + 4 * (\first)
.endm

/* Moves on by `rounds`, and goes back to `loop` unless that is the end. */
.macro repeat loop, rounds
        addi    KEY, KEY, 4 * (\rounds)
        addi    CONSTANTS, CONSTANTS, 4 * (\rounds)
        bne     CONSTANTS, END, \loop
.endm

.macro finish
        twist_rows
        access_block sw, a0
#if GIFT_SHARES > 1
        forget  SHARE_0, SHARE_1, K0, T
        leave   32, SAVED
#else
        forget  SHARE_0, a3, a5, a7, t5, T
        ret
#endif
.endm

function gift_encrypt
        begin   0
        addi    END, CONSTANTS, 4 * ROUNDS
        load_keys 0, K0, K1
1:      .irp t, 0, 4
        forward (\t + 0), S0, S1, S2, S3, K0, K2
        forward (\t + 1), S3, S1, S2, S0, K1, K3
        forward (\t + 2), S0, S1, S2, S3, K2, K0
        forward (\t + 3), S3, S1, S2, S0, K3, K1
        .endr
        repeat  1b, UNROLLED
        finish
end_function gift_encrypt

function gift_decrypt
        begin   (ROUNDS - UNROLLED)
        addi    END, CONSTANTS, -4 * ROUNDS
        load_keys 6, K2, K3
        load_keys 8, K0, K1
        load_constant 7
1:      .irp t, 4, 0
        inverse (\t + 3), S3, S1, S2, S0, K3, K1, K2
        inverse (\t + 2), S0, S1, S2, S3, K2, K0, K1
        inverse (\t + 1), S3, S1, S2, S0, K1, K3, K0
        inverse (\t + 0), S0, S1, S2, S3, K0, K2, K3
        .endr
        repeat  1b, -UNROLLED
        finish
end_function gift_decrypt
