/* The masked S-box, without its constant, on all 16 bytes of X.
 *
 * A byte is h Y + l Y^16, with Y = 0x64 and with h and l in GF(16), whose generator w = 0x5d has
 * w^4 = w + 1. Up to a constant factor its inverse is (l Y + h Y^16) / n, where the norm n is
 * h l + (w^3 + 1)(h + l)^2. This basis needs only 10 XORs to enter and 12 to leave.
 *
 * A wire is the lower half of a register. The upper half runs the same circuit on other slices or
 * on zero, so it is as well masked, and the two final products by 1 / n take one half each. Distinct
 * wires have independent masks, so only the shares of one wire and partial products need spacing. */

/* z = c + a b on one share of each factor. p, q and r hold a1 + a2, a2 + a3 and a3 + a0. */
.macro multiply_add z0, z1, z2, z3, c0, c1, c2, c3, a0, a1, a2, a3, p, q, r, b0, b1, b2, b3
        dot_add \z0, \c0, \a0, \a3, \a2, \a1, \b0, \b1, \b2, \b3
        dot_add \z1, \c1, \a1, \r,  \q,  \p,  \b0, \b1, \b2, \b3
        dot_add \z2, \c2, \a2, \a1, \r,  \q,  \b0, \b1, \b2, \b3
        dot_add \z3, \c3, \a3, \a2, \a1, \r,  \b0, \b1, \b2, \b3
.endm

.macro dot_add z, c, a0, a1, a2, a3, b0, b1, b2, b3
        and_add \z, \c, \a0, \b0
        and_add \z, \z, \a1, \b1
        and_add \z, \z, \a2, \b2
        and_add \z, \z, \a3, \b3
.endm

.macro and_add z, c, a, b
        and     PRODUCT, \a, \b
        xor     \z, \c, PRODUCT
.endm

.macro neighbour_sums p, q, r, a0, a1, a2, a3
        xor     \p, \a1, \a2
        xor     \q, \a2, \a3
        xor     \r, \a3, \a0
.endm

/* X = (start, X_1) + H L in GF(16), where that sharing has a fresh mask. Each of the four passes
 * sees one share of H, one of L and a masked sum, which together say nothing of the secret. The
 * sums of H_1 take other registers than the same sums of H_0. */
.macro masked_multiply_add start:vararg
        neighbour_sums T0, T1, T2, H_0
        multiply_add X_0, \start, H_0, T0, T1, T2, L_0
        multiply_add X_0, X_0, H_0, T0, T1, T2, L_1
        neighbour_sums T1, T2, T0, H_1
        multiply_add X_1, X_1, H_1, T1, T2, T0, L_0
        multiply_add X_1, X_1, H_1, T1, T2, T0, L_1
.endm

/* z = c + a b on single wires; z may be c. A masked sum separates the partial products on both
 * ports, on the result lane and in the registers. */
.macro masked_and_add z0, z1, c0, c1, a0, a1, b0, b1
        rbgsamp T0
        and     T1, \a0, \b0
        xor     T1, T1, T0
        and     T2, \a0, \b1
        xor     T1, T2, T1
        xor     \z0, T1, \c0
        and     T1, \a1, \b1
        xor     T1, T1, T0
        and     T0, \a1, \b0
        xor     T1, T0, T1
        xor     \z1, T1, \c1
.endm

/* H and L from X, and then X = (w^3 + 1)(H + L)^2. */
.macro enter_tower SHARE
        unary4  first_slice, \l1, \h3, \h0, \l2, X                      /* slices 0 to 3 */
        binary4 second_slice, \h1, \l3, \l0, \h2, \l1, \h3, \h0, \l2, X /* slices 4 to 7 */
        xor     \l3, \l3, \l0
        xor     \l3, \l3, \l1
        xor     \l0, \l0, \h0
        xor     \h2, \h2, \h1
        xor     \l2, \l2, \h3
        xor     \l2, \l2, \l0
        xor     \l0, \l0, \h2
        xor     \h0, \h0, \h3
        xor     \h1, \h1, \l3
        xor     \h3, \h3, \l3

        binary4 xor, \x0, \x1, \x3, \x2, H, L
        xor     \x1, \x1, \x2
        xor     \x3, \x3, \x0
.endm

.macro remask SHARE
        binary4 xor, X, X, T0, T1, T2, PRODUCT
.endm

.macro sample registers:vararg
        .irp register, \registers
        rbgsamp \register
        .endr
.endm

/* H = (h, l), which frees L. */
.macro join_halves SHARE
        binary4 lower_halves, H, H, L
.endm

/* L = w / X in both halves, by the five-AND inverter of "A New Combinational Logic Minimization
 * Technique with Applications to Cryptology" by Boyar and Peralta. It works on the wires a to d in
 * X and e to h in L; the linear steps between its ANDs follow. */
#define WIRES share, a, b, d, c, h0, h1, h2, h3, e, f, h, g

.macro invert_norm a0, b0, d0, c0, e0, f0, h0, g0, a1, b1, d1, c1, e1, f1, h1, g1
        by_share enter_inverter
        masked_and_add \e0, \e1, \d0, \d1, \a0, \a1, \c0, \c1   /* e = d + a c */
        by_share after_first_and
        masked_and_add \b0, \b1, \b0, \b1, \a0, \a1, \e0, \e1   /* b = b + a e */
        masked_and_add \g0, \g1, \d0, \d1, \f0, \f1, \h0, \h1   /* g = d + f h */
        by_share after_third_and
        masked_and_add \e0, \e1, \e0, \e1, \d0, \d1, \f0, \f1   /* e = e + d f */
        masked_and_add \a0, \a1, \a0, \a1, \b0, \b1, \e0, \e1   /* a = a + b e */
        by_share leave_inverter
.endm

.macro enter_inverter WIRES
        xor     \d, \d, \b
        xor     \a, \a, \d
.endm

.macro after_first_and WIRES
        xor     \a, \a, \b
        xor     \h, \c, \d
        xor     \f, \b, \d
        xor     \f, \f, \e
.endm

.macro after_third_and WIRES
        xor     \f, \e, \g
        xor     \c, \c, \f
.endm

.macro leave_inverter WIRES
        xor     \c, \c, \e
        xor     \b, \b, \c
        xor     \g, \g, \b
        binary4 lower_halves, \e, \f, \h, \g, \c, \a, \b, \g, \c, \a, \b, \g
.endm

/* From X = (h, l) w / n to the standard basis, with the S-box's matrix. */
.macro leave_tower SHARE
        unary4  upper_half, L, X
        output_slices X, \x1, \l2, \x3, \l3, \l1, \x2, \l0, \x0, H
.endm

.macro output_slices x0, x1, x2, x3, s0, s1, s2, s3, s4, s5, s6, s7, h0, h1, h2, h3
        xor     \s5, \s5, \s7
        xor     \s1, \s1, \s3
        xor     \s5, \s5, \s1
        xor     \s1, \s1, \s4
        xor     \s0, \s0, \s6
        xor     \s0, \s0, \s3
        xor     \s2, \s2, \s1
        xor     \s1, \s1, \s0
        xor     \s6, \s6, \s7
        xor     \s7, \s7, \s4
        xor     \s3, \s3, \s7
        xor     \s4, \s4, \s6
        binary4 lower_halves, H, \s0, \s1, \s2, \s3, \s4, \s5, \s6, \s7
        unary4  merge_halves, X, H
.endm

.macro substitute
        select_halves
        by_share enter_tower
        sample  T0, T1, T2, PRODUCT
        by_share remask
        masked_multiply_add X_0
        select_halves
        by_share join_halves
        invert_norm X_0, L_0, X_1, L_1
        sample  X_1
        masked_multiply_add X_1
        select_halves
        by_share leave_tower
.endm

/* With A the S-box's matrix, the inverse S-box is 1/A, then the S-box, then 1/A again. */
.macro inverse_substitute
        select_halves
        by_share undo_matrix
        substitute
        by_share undo_matrix
.endm

/* Slice i becomes the sum of slices i + 2, i + 5 and i + 7, modulo 8. */
.macro undo_matrix SHARE
        unary4  part_halves, H, X
        unary4  swap_halves, L, H
        binary4 xor, X, \h2, \h3, \l0, \l1, \l1, \l2, \l3, \h0
        binary4 xor, X, X, \l3, \h0, \h1, \h2
        unary4  merge_halves, X, X
.endm
