/* Sparx's registers, and linear operations on shared words for every variant.
 *
 *      L, R  the block     U, V, W  temporaries     A0..A2, B0..B2  the two branches' subkeys
 *
 * A name stands for two registers, share 0 and share 1. A block of code runs on one share after
 * the other, and must not begin with the word that it ends with. */
#define L a4, a5
#define R a6, a7
#define U t1, t2
#define V t3, t4
#define W t5, t6
#define A0 a2, a3
#define A1 L
#define A2 R
#define B0 s0, s1
#define B1 s2, s3
#define B2 s4, s5
#define PUBLIC(operand) operand, operand

.macro shares block:vararg
        .set .Lshare, 0
        .rept SPARX_SHARES
        \block
        .set .Lshare, .Lshare + 1
        .endr
.endm

/* One base instruction on the share in hand */
.macro on op, z0, z1, x0, x1, y0, y1
        .if .Lshare
        on_registers \op, \z1, \x1, \y1
        .else
        on_registers \op, \z0, \x0, \y0
        .endif
.endm

.macro on_registers op, z, x, y
        .ifb \y
        \op     \z, \x
        .else
        \op     \z, \x, \y
        .endif
.endm

/* A load or a store, where the shares lie `stride` bytes apart */
.macro access op, x0, x1, offset, stride, base
        on      \op, \x0, \x1, (\offset)(\base), (\offset+\stride)(\base)
.endm

/* A block of `w` operations, which are XORs and shifts: Xmask does both shares at once. */
.macro linear block:vararg
#ifdef WITH_XMASK
        \block
#else
        shares  spaced \block
        .if SPARX_SHARES > 1
        nop
        .endif
#endif
.endm

.macro spaced block:vararg
        .if .Lshare
        nop
        .endif
        \block
.endm

.macro w op, z0, z1, x0, x1, y0, y1
#ifdef WITH_XMASK
        mask.b.\op \z0, \x0, \y0
#else
        on      \op, \z0, \z1, \x0, \x1, \y0, \y1
#endif
.endm
