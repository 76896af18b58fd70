/* The parts of a round that the variants have in common. A 64-bit word is two registers, its even
 * bits and its odd bits, so that a rotation is two 32-bit rotations.
 *
 * A variant names the registers of share 0 as X0..X4, each "even, odd", before it includes this. */
.include "function.inc"

#define STATE X0, X1, X2, X3, X4

/* Sets .Leven and .Lodd to the halves of a round's constant. */
.macro round_constant number
        .set .Lconstant, 0xf0 - 0x0f * (\number)
        .set .Leven, 0
        .set .Lodd, 0
        .irp bit, 0, 1, 2, 3
                .set .Leven, .Leven | ((.Lconstant >> (2 * \bit)) & 1) << \bit
                .set .Lodd, .Lodd | ((.Lconstant >> (2 * \bit + 1)) & 1) << \bit
        .endr
.endm

/* Defines the entries rounds12 and rounds8 of a loop that follows. They leave t0 pointing to the
 * constants, two bytes a round, which are complemented so that a zero can end them. */
.macro loop_entries
        .pushsection .rodata.ascon_constants, "a"
constants:
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        round_constant \number
        .byte   ~.Leven, ~.Lodd
        .endr
        .byte   0, 0
        .popsection
rounds8:
        la      t0, constants + 2 * 4
        j       .Lentered
rounds12:
        la      t0, constants
.Lentered:
.endm

/* Loads the next round's constant into a4 and a5. */
.macro next_constant
        lb      a4, 0(t0)
        lb      a5, 1(t0)
        addi    t0, t0, 2
.endm

/* to = x ^ (y >>> distance), by way of `spare`. Without `rotate`, `xor` does both. */
.macro add_rotated rotate, xor, to, x, y, distance, spare
        .ifb \rotate
        \xor    \to, \y, \x, (\distance) % 32
        .elseif (\distance) % 32
        \rotate \spare, \y, (\distance) % 32
        \xor    \to, \x, \spare
        .else
        \xor    \to, \x, \y
        .endif
.endm

/* x ^= (x ^ (x >>> (far - near))) >>> near. `last` is the final XOR. */
.macro diffuse_word rotate, xor, last, u, v, even, odd, near, far
        .set .Lgap, (\far - \near + 64) % 64
        .if .Lgap % 2
        add_rotated \rotate, \xor, \u, \even, \odd, .Lgap / 2, \u
        add_rotated \rotate, \xor, \v, \odd, \even, (.Lgap / 2 + 1), \v
        .else
        add_rotated \rotate, \xor, \u, \even, \even, .Lgap / 2, \u
        add_rotated \rotate, \xor, \v, \odd, \odd, .Lgap / 2, \v
        .endif
        .if \near % 2
        add_rotated \rotate, \last, \even, \even, \v, \near / 2, \v
        add_rotated \rotate, \last, \odd, \odd, \u, (\near / 2 + 1), \u
        .else
        add_rotated \rotate, \last, \even, \even, \u, \near / 2, \u
        add_rotated \rotate, \last, \odd, \odd, \v, \near / 2, \v
        .endif
.endm

/* The linear layer, with the given instructions and temporaries u and v. It commutes with NOT, so
 * xnor as `last2` supplies the NOT that the S-box owes to word 2. */
.macro diffuse rotate, xor, last2, u, v, e0, o0, e1, o1, e2, o2, e3, o3, e4, o4
        diffuse_word \rotate, \xor, \xor, \u, \v, \e0, \o0, 19, 28
        diffuse_word \rotate, \xor, \xor, \u, \v, \e1, \o1, 39, 61
        diffuse_word \rotate, \xor, \last2, \u, \v, \e2, \o2, 1, 6
        diffuse_word \rotate, \xor, \xor, \u, \v, \e3, \o3, 10, 17
        diffuse_word \rotate, \xor, \xor, \u, \v, \e4, \o4, 7, 41
.endm

/* The S-box is these XORs around Keccak's chi. */
.macro before_chi xor, a, b, c, d, e
        \xor    \a, \a, \e
        \xor    \c, \c, \b
        \xor    \e, \e, \d
.endm

/* r holds the product that word 3 still lacks. */
.macro after_chi xor, r, a, b, c, d, e
        \xor    \d, \d, \r
        \xor    \b, \b, \a
        \xor    \a, \a, \e
        \xor    \d, \d, \c
.endm

/* Runs `action a, b, c, d, e` on the even halves of the state, then on the odd ones. */
.macro each_half action, e0, o0, e1, o1, e2, o2, e3, o3, e4, o4
        \action \e0, \e1, \e2, \e3, \e4
        \action \o0, \o1, \o2, \o3, \o4
.endm

.macro add_constant xor, even_constant, odd_constant, even, odd
        \xor    \even, \even, \even_constant
        \xor    \odd, \odd, \odd_constant
.endm
