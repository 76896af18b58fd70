/* SM4 on two Boolean shares, with base instructions and rbgsamp only.
 *
 * The four S-boxes of a round are inverted together in a tower field (tables.inc). A word holds
 * eight elements of GF(16), h and l of each byte, with coefficient j in byte j. Squaring is thus a
 * rotation, and a round takes four masked products of words. The linear maps before and after are
 * fixed tables, read one share at a time.
 *
 * Each share has its own registers, so that no share ever overwrites the other:
 *
 *   X  the S-box's input       D  its norm       B, Z  factors and products
 *   F1..F3  sums of rotations of a factor        T00..T11  Tij has only terms of shares i and j
 *   MASK, REFRESH  random words                  INPUT, OUTPUT  tables
 *   WORDS  the round's four words                KEYS, STEP  its round key; the way to the next
 *
 * Linear work is done on share 1, then on share 0, with an instruction between that touches
 * neither. The 36 words of the recurrence lie in memory as pairs of shares: on the stack for a
 * block, and as the schedule for a key, there with the S-box's input constant added. */
#include "tables.inc"
.include "function.inc"
.include "xmask.inc"
.set .Lshares, 2

/*               X   D   B   Z   F1  F2  F3 */
#define SHARE_0 s0, s2, s4, s6, s8, s10, a4
#define SHARE_1 s1, s3, s5, s7, s9, s11, a5
#define X s0, s1
#define D s2, s3
#define B s4, s5
#define Z s6, s7
#define F1 s8, s9
#define F2 s10, s11
#define F3 a4, a5
#define T00 t1
#define T01 t2
#define T10 t3
#define T11 t4
#define MASK t5
#define REFRESH t6
#define WORDS a0
#define OUTPUT a1
#define KEYS a2
#define STEP a3
#define INPUT a6
#define END a7
#define LOW_NIBBLES t0

#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, ra
#define OUT_SLOT 52(sp)
#define FRAME 64
#define BLOCK_FRAME 352                 /* FRAME and 36 pairs */

/* Adds a f to z and rotates z. SEC: z, which is uniform, lies between any two terms on rs2 and on
 * the result lane, and the rotation parts the shares of a on rs1. */
.macro add_terms z, sum, a, f0, f1, t0, t1, distance
        and     \t0, \a, \f0
        xor     \z, \t0, \sum
        and     \t1, \a, \f1
        xor     \z, \t1, \z
        rori    \z, \z, \distance
.endm

.macro horner_step z0, z1, sum0, sum1, a0, a1, f0, f1, distance=8
        add_terms \z0, \sum0, \a0, \f0, \f1, T00, T01, \distance
        add_terms \z1, \sum1, \a1, \f0, \f1, T10, T11, \distance
.endm

/* z = a b^4, rotated right by `distance`, for independently shared a and b. With c = b^4,
 * coefficient 0 of a c is a0 c2 + a1 (c2 + c3) + a2 (c0 + c1) + a3 (c1 + c3). The masking follows
 * Ishai, Sahai and Wagner, "Private Circuits", with one mask for the whole sum. */
.macro multiply z0, z1, a0, a1, b0, b1, distance=0
        horner_step \z0, \z1, MASK, MASK, \a0, \a1, F3
        horner_step \z0, \z1, \z0, \z1, \a0, \a1, F2
        horner_step \z0, \z1, \z0, \z1, \a0, \a1, F1
        horner_step \z0, \z1, \z0, \z1, \a0, \a1, \b0, \b1, \distance
.endm

/* One share of what `multiply` needs of b */
.macro factor b, f1, f2, f3
        rori    \f3, \b, 16
        xor     \f3, \f3, \b
        rori    \f2, \b, 8
        xor     \f2, \f2, \b
        rori    \f1, \f2, 24
.endm

/* Runs a linear step on each share, and draws the mask of the next product between them. */
.macro each_share step
        \step   1, SHARE_1
        rbgsamp MASK
        \step   0, SHARE_0
.endm

.macro address entry, word, byte, table
        rori    \entry, \word, (8 * \byte - 2) & 31
        andi    \entry, \entry, 0x3fc
        add     \entry, \entry, \table
.endm

/* X = (h, l) and B = their cofactors, of the round's input. Z holds the newest word. */
.macro enter_tower share, x, d, b, z, f1, f2, f3
        lw      \f1, 8 + 4 * \share(WORDS)
        lw      \f2, 16 + 4 * \share(WORDS)
        lw      \f3, 4 * \share(KEYS)
        .irp word, \f1, \f2, \f3
        xor     \z, \z, \word
        .endr
        address \f1, \z, 0, INPUT
        lw      \x, 0(\f1)
        lw      \b, 1024(\f1)
        .irp byte, 1, 2, 3
        address \f1, \z, \byte, INPUT
        lw      \f2, 0(\f1)
        lw      \f3, 1024(\f1)
        slli    \f2, \f2, \byte
        slli    \f3, \f3, \byte
        xor     \x, \x, \f2
        xor     \b, \b, \f3
        .endr
        xor     \b, \b, REFRESH
        factor  \b, \f1, \f2, \f3
.endm

/* The norm is the sum of the two products, in the low nibbles. B is a new sharing of it. */
.macro sum_norm share, x, d, b, z, f1, f2, f3
        srli    \d, \z, 4
        xor     \d, \d, \z
        xor     \b, \d, REFRESH
        factor  \b, \f1, \f2, \f3
.endm

.macro factor_z share, x, d, b, z, f1, f2, f3
        factor  \z, \f1, \f2, \f3
.endm

/* Both h and l are divided by the norm. */
.macro copy_nibbles share, x, d, b, z, f1, f2, f3
        and     \b, \b, LOW_NIBBLES
        slli    \f1, \b, 4
        xor     \b, \b, \f1
        factor  \b, \f1, \f2, \f3
.endm

/* Turns the inverses in Z into the next word, which is stored and stays in Z. */
.macro leave_tower share, x, d, b, z, f1, f2, f3
        unzip   \z, \z
        unzip   \z, \z
        address \b, \z, 0, OUTPUT
        address \f1, \z, 1, OUTPUT
        address \f2, \z, 2, OUTPUT
        address \f3, \z, 3, OUTPUT
        lw      \z, 4 * \share(WORDS)
        .if \share == 0
        lw      \d, 1024(OUTPUT)
        .endif
        .irp entry, \b, \f1, \f2, \f3
        lw      \entry, 0(\entry)
        .endr
        rori    \f1, \f1, 24
        rori    \f2, \f2, 16
        rori    \f3, \f3, 8
        .irp entry, \b, \f1, \f2, \f3
        xor     \z, \z, \entry
        .endr
        .if \share == 0
        xor     \z, \z, \d
        .endif
        sw      \z, 32 + 4 * \share(WORDS)
.endm

/* The 32 rounds, for a block or a key. Z holds word 3 on entry, and WORDS ends at word 32. */
function sm4_rounds
        la      INPUT, input_tables
        li      LOW_NIBBLES, 0x0f0f0f0f
        addi    END, WORDS, 32 * 8
1:      rbgsamp REFRESH
        each_share enter_tower
        multiply Z, X, B
        rbgsamp REFRESH
        each_share sum_norm
        multiply Z, D, B, 24            /* (d d^4)^2 = d^10 */
        each_share factor_z
        multiply B, D, Z                /* d^11, whose fourth power is 1 / d */
        each_share copy_nibbles
        multiply Z, X, B
        leave_tower 1, SHARE_1
        add     KEYS, KEYS, STEP
        leave_tower 0, SHARE_0
        addi    WORDS, WORDS, 8
        bne     WORDS, END, 1b
        ret
end_function sm4_rounds

/* Copies a share of the block at a1 to WORDS. A key's share 0 gets FK, which lies before KEYS. */
.macro load_share is_key, share, x, d, b, z, f1, f2, f3
        .set .Lword, 0
        .irp word, \x, \d, \b, \z
        lw      \word, 16 * \share + 4 * .Lword(a1)
        .set .Lword, .Lword + 1
        .endr
        .set .Lword, 0
        .irp word, \x, \d, \b, \z
        .if \is_key && \share == 0
        lw      \f1, 4 * .Lword - 16(KEYS)
        rev8    \word, \word
        xor     \word, \word, \f1
        .else
        rev8    \word, \word
        .endif
        sw      \word, 8 * .Lword + 4 * \share(WORDS)
        .set .Lword, .Lword + 1
        .endr
.endm

.macro run is_key, step, table
        load_share \is_key, 1, SHARE_1
        li      STEP, \step
        load_share \is_key, 0, SHARE_0
        la      OUTPUT, \table
        call    sm4_rounds
.endm

/* Writes a share of the last four words, in reverse, to the block at a1. */
.macro store_share share, x, d, b, z, f1, f2, f3
        lw      \b, 16 + 4 * \share(WORDS)
        lw      \d, 8 + 4 * \share(WORDS)
        lw      \x, 4 * \share(WORDS)
        .set .Lword, 0
        .irp word, \z, \b, \d, \x
        rev8    \word, \word
        sw      \word, 16 * \share + 4 * .Lword(a1)
        .set .Lword, .Lword + 1
        .endr
.endm

.macro block_function name, first_key, step
function \name
        enter   BLOCK_FRAME, SAVED, a0
        addi    WORDS, sp, FRAME
        addi    KEYS, a2, 8 * (4 + \first_key)
        run     0, \step, data_table
        lw      a1, OUT_SLOT
        store_share 1, SHARE_1
        nop
        store_share 0, SHARE_0
        forget  t1, t2, a4, a5, t3, t4, t5, t6
        wipe    FRAME, BLOCK_FRAME, 8
        wipe    (FRAME + 4), BLOCK_FRAME, 8
        leave   BLOCK_FRAME, SAVED
end_function \name
.endm

block_function sm4_encrypt, 0, 8
block_function sm4_decrypt, 31, -8

function sm4_expand
        enter   FRAME, SAVED
        la      KEYS, key_constants + 16
        run     1, 8, key_table
        forget  t1, t2, a4, a5, t3, t4, t5, t6
        leave   FRAME, SAVED
end_function sm4_expand
