/* Kogge-Stone addition and subtraction on Boolean shares, under the conventions of boolean.inc.
 *
 *      b_add    z0, z1, x0, x1, y0, y1, t0, t1, t2, t3, t4, t5      z = x + y
 *      b_sub    (the same)                                          z = x - y
 *      b_add16  (the same)                                          each 16-bit half by itself
 *      b_sub16  (the same)
 *
 * Each takes two random words and gives z a fresh mask. z may be x or y, and x and y may have
 * related masks or be the same registers.
 *
 * The generate word g and the propagate word p start with independent masks. A level adds to each
 * mask bit only lower bits of the same mask, so they stay uniform and no level needs randomness.
 * The order of instructions and of their operands is what keeps the shares apart. */
.ifndef .Ladder_included
.set .Ladder_included, 1
.include "boolean.inc"

/* One share of new = g ^ (p & g << distance). It leaves g and t uniform, and so safe to overwrite. */
.macro generate_share new, g, first_p, second_p, t, distance
        slli    \new, \g, \distance
        and     \t, \new, \first_p
        xor     \t, \t, \g
        and     \new, \new, \second_p
        xor     \new, \new, \t
.endm

/* One share of new = p & p << distance: the shifted share selects between the shares of p. */
.macro propagate_share new, share, p0, p1, shifted, t, distance
        slli    \shifted, \share, \distance
        and     \t, \shifted, \p0
        andn    \new, \p1, \shifted
        or      \new, \new, \t
.endm

/* The levels from `distance` on, then z ^= g << 1. p is read from in0 and in1, and the roles of the
 * six temporaries rotate from level to level. */
.macro carry_levels width, distance, join, z0, z1, in0, in1, g0, g1, p0, p1, s, t
        generate_share \s, \g0, \in0, \in1, \t, \distance
        generate_share \g0, \g1, \in1, \in0, \t, \distance
        .if 2 * \distance < \width
        propagate_share \g1, \in0, \in0, \in1, \g1, \t, \distance
        li      \t, 0
        propagate_share \p1, \in1, \in0, \in1, \t, \p0, \distance
        carry_levels \width, (2*\distance), \join, \z0, \z1, \g1, \p1, \s, \g0, \g1, \p1, \p0, \t
        .else
        .if \width == 16
        lui     \t, 0x10
        .endif
        carry_share \width, \join, \z0, \s, \t
        carry_share \width, xor, \z1, \g0, \t
        .endif
.endm

.macro carry_share width, join, z, g, bit16
        slli    \g, \g, 1
        .if \width == 16
        andn    \g, \g, \bit16
        .endif
        \join   \z, \z, \g
.endm

/* z = x + y, or with `sign` = xnor, z = ~(x + ~y) = y - x. */
.macro kogge_stone width, sign, z0, z1, x0, x1, y0, y1, g0, g1, p0, p1, s, t
        blinded_and \g0, \g1, \x0, \x1, \y0, \y1, \p0, \p1, \g1, \t, \sign
        xor     \z1, \x1, \p1
        lui     \s, 0x10                /* a spacer, and the bit at which halves stop the carry */
        xor     \z0, \x0, \p0
        .if \width == 16
        andn    \p0, \z0, \s
        nop
        andn    \p1, \z1, \s
        carry_levels 16, 1, \sign, \z0, \z1, \p0, \p1, \g0, \g1, \p0, \p1, \s, \t
        .else
        carry_levels 32, 1, \sign, \z0, \z1, \z0, \z1, \g0, \g1, \p0, \p1, \s, \t
        .endif
        nop
.endm

.macro b_add z0, z1, x0, x1, y0, y1, temporaries:vararg
        kogge_stone 32, xor, \z0, \z1, \x0, \x1, \y0, \y1, \temporaries
.endm

.macro b_sub z0, z1, x0, x1, y0, y1, temporaries:vararg
        kogge_stone 32, xnor, \z0, \z1, \y0, \y1, \x0, \x1, \temporaries
.endm

.macro b_add16 z0, z1, x0, x1, y0, y1, temporaries:vararg
        kogge_stone 16, xor, \z0, \z1, \x0, \x1, \y0, \y1, \temporaries
.endm

.macro b_sub16 z0, z1, x0, x1, y0, y1, temporaries:vararg
        kogge_stone 16, xnor, \z0, \z1, \y0, \y1, \x0, \x1, \temporaries
.endm

.endif
