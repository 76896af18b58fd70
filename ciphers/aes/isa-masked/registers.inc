/* Registers of the bitsliced AES.
 *
 * Each share has three groups of four registers, share 0 in even ones and share 1 in odd ones, so
 * that no share overwrites its partner. X holds the state between steps; H and L are scratch.
 * T0 to T2 hold public constants, random words or partial sums, and PRODUCT a partial product. */
#define X_0 a4, a6, t1, tp
#define X_1 a5, a7, t2, gp
#define H_0 s0, s2, s4, s6
#define H_1 s1, s3, s5, s7
#define L_0 s8, s10, t3, t5
#define L_1 s9, s11, t4, t6

#define T0 a1
#define T1 a3
#define T2 t0
#define PRODUCT ra
#define END a0
#define KEY a2

#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, ra, gp, tp

/* Runs `step share, X, H, L, arguments` on all of share 0 and then on all of share 1. A step sees
 * one share only, so its order is free, but it must not end on the wire that it begins with. */
.macro by_share step, arguments:vararg
        .ifb \arguments
        \step   0, X_0, H_0, L_0
        \step   1, X_1, H_1, L_1
        .else
        \step   0, X_0, H_0, L_0, \arguments
        \step   1, X_1, H_1, L_1, \arguments
        .endif
.endm

/* The parameters of such a step, and its groups */
#define SHARE share, x0, x1, x2, x3, h0, h1, h2, h3, l0, l1, l2, l3
#define X \x0, \x1, \x2, \x3
#define H \h0, \h1, \h2, \h3
#define L \l0, \l1, \l2, \l3

/* One instruction on each word of a group, with no, a common or a group's second operand */
.macro unary4 op, z0, z1, z2, z3, a0, a1, a2, a3
        \op     \z0, \a0
        \op     \z1, \a1
        \op     \z2, \a2
        \op     \z3, \a3
.endm

.macro scalar4 op, z0, z1, z2, z3, a0, a1, a2, a3, b
        binary4 \op, \z0, \z1, \z2, \z3, \a0, \a1, \a2, \a3, \b, \b, \b, \b
.endm

.macro binary4 op, z0, z1, z2, z3, a0, a1, a2, a3, b0, b1, b2, b3
        \op     \z0, \a0, \b0
        \op     \z1, \a1, \b1
        \op     \z2, \a2, \b2
        \op     \z3, \a3, \b3
.endm

.macro access4 op, z0, z1, z2, z3, offset, base
        \op     \z0, \offset(\base)
        \op     \z1, \offset + 4(\base)
        \op     \z2, \offset + 8(\base)
        \op     \z3, \offset + 12(\base)
.endm
