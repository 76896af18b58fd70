/* Software gadgets on two arithmetic shares, x = x0 - x1, and the conversions to and from Boolean
 * shares, under the conventions of boolean.inc. */
.ifndef .Larithmetic_included
.set .Larithmetic_included, 1
.include "adder.inc"

/* Shares of the plain x, which may be z0. One random word. */
.macro a_mask z0, z1, x
        rbgsamp \z1
        add     \z0, \x, \z1
        nop
.endm

/* The plain value of x. */
.macro a_unmask z, x0, x1
        sub     \z, \x0, \x1
.endm

/* x with a new mask. One random word. */
.macro a_remask z0, z1, x0, x1, t
        remask_with add, \z0, \z1, \x0, \x1, \t
.endm

/* z = x + y and z = x - y. No randomness, so x and y need independent masks. */
.macro a_add z0, z1, x0, x1, y0, y1
        each_share add, \z0, \z1, \x0, \x1, \y0, \y1
.endm

.macro a_sub z0, z1, x0, x1, y0, y1
        each_share sub, \z0, \z1, \x0, \x1, \y0, \y1
.endm

/* Boolean shares of an arithmetic x, with a fresh mask. Six temporaries and two random words. The
 * adder blinds x0 before it meets x1, so neither needs a mask of its own. */
.macro a2b z0, z1, x0, x1, temporaries:vararg
        b_sub   \z0, \z1, \x0, zero, zero, \x1, \temporaries
.endm

/* Arithmetic shares of a Boolean x, with z1 = x1. One random word.
 *
 * As in Goubin's "A Sound Method for Switching between Boolean and Arithmetic Masking",
 * f(r) = (x0 ^ r) + r is affine, so z0 = f(x1) = f(0) ^ f(r) ^ f(r ^ x1). */
.macro b2a z0, z1, x0, x1, r, t, u
        rbgsamp \r
        xor     \t, \x0, \r
        add     \t, \t, \r
        xor     \t, \t, \x0
        nop
        xor     \r, \r, \x1
        xor     \u, \x0, \r
        add     \u, \u, \r
        li      \z0, 0                  /* x + x1 over x ^ x1 would show the carries */
        xor     \z0, \u, \t
        nop
        .ifnc \z1, \x1
        mv      \z1, \x1
        nop
        .endif
.endm

.endif
