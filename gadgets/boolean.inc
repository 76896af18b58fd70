/* Software gadgets on two Boolean shares, x = x0 ^ x1, for cores without Xmask.
 *
 * Every gadget opens and closes with an instruction that carries no share, so any code may be
 * adjacent. z is x or a pair of other registers; the operands are otherwise preserved. The
 * temporaries, and a z that is not x, may hold anything that is independent of the operands' masks.
 * See docs/guide/masked-code.md. */
.ifndef .Lboolean_included
.set .Lboolean_included, 1
.include "xmask.inc"

/* One instruction on each share, with the operands `rest0` and `rest1` last. */
.macro each_share op, z0, z1, x0, x1, rest0, rest1
        nop
        \op     \z0, \x0, \rest0
        nop
        \op     \z1, \x1, \rest1
        nop
.endm

/* Applies one fresh word to both shares. */
.macro remask_with op, z0, z1, x0, x1, t
        rbgsamp \t
        \op     \z0, \x0, \t
        nop
        \op     \z1, \x1, \t
        nop
.endm

/* Shares of the plain x, which may be z0. One random word. */
.macro b_mask z0, z1, x
        rbgsamp \z1
        xor     \z0, \x, \z1
        nop
.endm

/* The plain value of x. */
.macro b_unmask z, x0, x1
        xor     \z, \x0, \x1
.endm

/* The same for a value that the algorithm makes public, such as ciphertext. A leakage test checks
 * that it is among those that the operation `opens`, and then withholds it. Let the instructions
 * beside it handle only such values. */
.macro b_publish z, x0, x1
.Lpublished\@:
        xor     \z, \x0, \x1
        .pushsection .published, "o", @progbits, .Lpublished\@
        .word   .Lpublished\@
        .popsection
.endm

/* x with a new mask. One random word. */
.macro b_remask z0, z1, x0, x1, t
        remask_with xor, \z0, \z1, \x0, \x1, \t
.endm

/* z = ~x, with the mask of x. */
.macro b_not z0, z1, x0, x1
        nop
        not     \z0, \x0
        nop
        .ifnc \z1, \x1
        mv      \z1, \x1
        nop
        .endif
.endm

/* z = x ^ y. No randomness, so x and y need independent masks. */
.macro b_xor z0, z1, x0, x1, y0, y1
        each_share xor, \z0, \z1, \x0, \x1, \y0, \y1
.endm

/* Shifts and rotation by a constant. No randomness: the mask moves with the value. */
.macro b_slli z0, z1, x0, x1, distance
        each_share slli, \z0, \z1, \x0, \x1, \distance, \distance
.endm

.macro b_srli z0, z1, x0, x1, distance
        each_share srli, \z0, \z1, \x0, \x1, \distance, \distance
.endm

.macro b_rori z0, z1, x0, x1, distance
        each_share rori, \z0, \z1, \x0, \x1, \distance, \distance
.endm

/* z = x & b, where b is left holding y with a new mask; that is what makes related masks safe. Each
 * share of z starts from the random word r, which may be z1 if z is not x. The running sum lies
 * between any two partial products, on both ports and on the result lane.
 *
 * `blind` = xnor inverts y, `meet` = or inverts x, and `join` = xnor inverts z. */
.macro blinded_and z0, z1, x0, x1, y0, y1, b0, b1, r, t, blind=xor, meet=and, join=xor
        rbgsamp \b1
        \blind  \b0, \b1, \y0
        rbgsamp \r
        xor     \b1, \b1, \y1
        \meet   \t, \x0, \b1
        xor     \t, \t, \r
        \meet   \z0, \x0, \b0
        \join   \z0, \t, \z0
        and     \t, \x1, \b0
        xor     \t, \t, \r
        and     \z1, \x1, \b1
        xor     \z1, \t, \z1
.endm

/* z = x & y and z = x | y, with a fresh mask. Two random words. x and y may have related masks or
 * be the same registers. */
.macro b_and z0, z1, x0, x1, y0, y1, t0, t1, t2, t3
        blinded_and \z0, \z1, \x0, \x1, \y0, \y1, \t0, \t1, \t2, \t3
        nop
.endm

.macro b_or z0, z1, x0, x1, y0, y1, t0, t1, t2, t3
        blinded_and \z0, \z1, \x0, \x1, \y0, \y1, \t0, \t1, \t2, \t3, xnor, or, xnor
        nop
.endm

.endif
