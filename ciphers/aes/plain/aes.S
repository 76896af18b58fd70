/* AES-128 with T-tables, fully unrolled. The core has no cache, so its time is constant.
 *
 * Columns are kept rotated left by two bits, which makes row 0 a table offset without a shift.
 * Only caller-saved registers are used:
 *
 *   a0  output       a1  table      a2  schedule
 *   a3..a6, t3..t6   the state, alternately      t0, t1, t2, a7  the four look-ups of a column
 *
 * The schedule holds the 44 round-key words, all but the first four rotated like the state.
 * Decryption needs InvMixColumns of them. That map is linear, and a key word is the XOR of its
 * right neighbour in the same round and in the round before, so the schedule stores columns 2 and
 * 3 only, and columns 0 and 1 cost decryption one XOR each. */
#include "constants.h"
.include "function.inc"

#define OUT a0
#define TABLE a1
#define KEYS a2
#define EVEN a3, a4, a5, a6
#define ODD t3, t4, t5, t6
#define LOOKUPS t0, t1, t2, a7

#define KEY(round, column) (16 * (round) + 4 * (column))
#define MIXED_KEY(round, column) (176 + 8 * ((round) + 1) + 4 * ((column) - 2))

/* Runs `access` on four registers and four consecutive words. */
.macro words access, offset, base, c0, c1, c2, c3
        \access \c0, \offset(\base)
        \access \c1, \offset + 4(\base)
        \access \c2, \offset + 8(\base)
        \access \c3, \offset + 12(\base)
.endm

.macro rotate distance, columns:vararg
        .irp column, \columns
        rori    \column, \column, \distance
        .endr
.endm

/* The table addresses for row 0 of c0, row 1 of c1, and so on. */
.macro index c0, c1, c2, c3, last_table=TABLE
        andi    t0, \c0, 0x3fc
        srli    t1, \c1, 8
        srli    t2, \c2, 16
        rori    a7, \c3, 24
        .irp lookup, t1, t2, a7
        andi    \lookup, \lookup, 0x3fc
        .endr
        .irp lookup, t0, t1, t2
        add     \lookup, \lookup, TABLE
        .endr
        add     a7, a7, \last_table
.endm

/* TABLE points at the middle of four tables. */
.macro add_column sum, c0, c1, c2, c3
        index   \c0, \c1, \c2, \c3
        lw      t0, -2048(t0)
        lw      t1, -1024(t1)
        lw      t2, 0(t2)
        lw      a7, 1024(a7)
        .irp lookup, LOOKUPS
        xor     \sum, \sum, \lookup
        .endr
.endm

/* TABLE points at an S-box. The column that is added is not rotated. */
.macro add_last_column sum, c0, c1, c2, c3
        index   \c0, \c1, \c2, \c3
        .irp lookup, LOOKUPS
        lw      \lookup, 0(\lookup)
        .endr
        packh   t0, t0, t1
        packh   t2, t2, a7
        pack    t0, t0, t2
        xor     \sum, \sum, t0
.endm

.macro shift_rows add, n0, n1, n2, n3, c0, c1, c2, c3
        \add    \n0, \c0, \c1, \c2, \c3
        \add    \n1, \c1, \c2, \c3, \c0
        \add    \n2, \c2, \c3, \c0, \c1
        \add    \n3, \c3, \c0, \c1, \c2
.endm

.macro inverse_shift_rows add, n0, n1, n2, n3, c0, c1, c2, c3
        shift_rows \add, \n0, \n3, \n2, \n1, \c0, \c3, \c2, \c1
.endm

.macro encrypt_round round, n0, n1, n2, n3, state:vararg
        words   lw, KEY(\round, 0), KEYS, \n0, \n1, \n2, \n3
        shift_rows add_column, \n0, \n1, \n2, \n3, \state
.endm

.macro decrypt_round round, n0, n1, n2, n3, state:vararg
        lw      \n2, MIXED_KEY(\round, 2)(KEYS)
        lw      \n1, MIXED_KEY(\round - 1, 2)(KEYS)
        lw      \n0, MIXED_KEY(\round - 2, 2)(KEYS)
        lw      \n3, MIXED_KEY(\round, 3)(KEYS)
        xor     \n1, \n1, \n2
        xor     \n0, \n0, \n2
        inverse_shift_rows add_column, \n0, \n1, \n2, \n3, \state
.endm

.macro add_odd_to_even
        xor     a3, a3, t3
        xor     a4, a4, t4
        xor     a5, a5, t5
        xor     a6, a6, t6
.endm

function aes_encrypt
        words   lw, 0, a1, EVEN
        words   lw, KEY(0, 0), KEYS, ODD
        add_odd_to_even
        rotate  30, EVEN
        la      TABLE, aes_round_tables + 2048
        .irp round, 1, 3, 5, 7
        encrypt_round \round, ODD, EVEN
        encrypt_round (\round + 1), EVEN, ODD
        .endr
        encrypt_round 9, ODD, EVEN

        la      TABLE, aes_sbox
        words   lw, KEY(10, 0), KEYS, EVEN
        rotate  2, EVEN
        shift_rows add_last_column, EVEN, ODD
        words   sw, 0, OUT, EVEN
        forget  EVEN, ODD, LOOKUPS
        ret
end_function aes_encrypt

function aes_decrypt
        words   lw, 0, a1, EVEN
        words   lw, KEY(10, 0), KEYS, ODD
        rotate  30, EVEN
        add_odd_to_even
        la      TABLE, aes_inverse_round_tables + 2048
        .irp round, 9, 7, 5, 3
        decrypt_round \round, ODD, EVEN
        decrypt_round (\round - 1), EVEN, ODD
        .endr
        decrypt_round 1, ODD, EVEN

        la      TABLE, aes_inverse_sbox
        words   lw, KEY(0, 0), KEYS, EVEN
        inverse_shift_rows add_last_column, EVEN, ODD
        words   sw, 0, OUT, EVEN
        forget  EVEN, ODD, LOOKUPS
        ret
end_function aes_decrypt

/* Key expansion: a0 is the schedule and a3..a6 the round key. TABLE points at the S-box, which
 * row 3's table is too far from, so a2 is a second base. */
#define FAR_TABLE a2

/* InvMixColumns of the indexed word. The caller loads row 0's part, where it fills a stall. */
.macro inverse_mix result
        lw      t1, -1024(t1)
        lw      t2, 1024(t2)
        lw      a7, 1024(a7)
        xor     \result, t0, t1
        xor     \result, \result, t2
        xor     \result, \result, a7
.endm

.macro store_mixed_column_2 round, word
        index   \word, \word, \word, \word, FAR_TABLE
        lw      t0, -2048(t0)
        inverse_mix t3
        sw      t3, MIXED_KEY(\round, 2)(a0)
.endm

/* Makes round key `round + 1` and the mixed columns of `round`. `previous` holds mixed column 3
 * of the round before, and `spare` takes its place. */
.macro expand_round round, constant, previous, spare
        index   a6, a6, a6, a6, FAR_TABLE
        lw      t3, 0(t0)
        lw      t4, 0(t1)
        lw      \spare, 0(t2)
        packh   t3, t3, t4
        lw      t4, -1024(a7)
        lw      t0, -2048(t0)
        packh   t4, \spare, t4
        inverse_mix \spare
        .if \round > 0
        xor     t0, \spare, \previous
        sw      t0, MIXED_KEY(\round, 2)(a0)
        sw      \spare, MIXED_KEY(\round, 3)(a0)
        .endif
        pack    t3, t3, t4
        rori    t3, t3, 8 - 2
        xori    t3, t3, \constant << 2
        xor     a3, a3, t3
        xor     a4, a4, a3
        xor     a5, a5, a4
        xor     a6, a6, a5
        words   sw, KEY(\round + 1, 0), a0, EVEN
.endm

function aes_expand
        words   lw, 0, a1, EVEN
        words   sw, KEY(0, 0), a0, EVEN
        rotate  30, EVEN
        la      TABLE, aes_schedule_tables + 2048
        addi    FAR_TABLE, TABLE, 1024
        xor     t4, a4, a5
        store_mixed_column_2 -1, t4
        store_mixed_column_2 0, a5

        .set .Lround, 0
        .irp constant, ROUND_CONSTANTS
        .if .Lround % 2
        expand_round .Lround, \constant, t6, t5
        .else
        expand_round .Lround, \constant, t5, t6
        .endif
        .set .Lround, .Lround + 1
        .endr
        forget  EVEN, ODD, LOOKUPS
        ret
end_function aes_expand
