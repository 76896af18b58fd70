/* AES with T-tables, fully unrolled. The core has no cache, so its time is constant.
 *
 * Columns are kept rotated left by two bits, which makes row 0 a table offset without a shift.
 * Only caller-saved registers are used:
 *
 *   a0  output       a1  table      a2  schedule
 *   a3..a6, t3..t6   the state, alternately      t0, t1, t2, a7  the four look-ups of a column
 *
 * The schedule holds the round-key words, all but the first four rotated like the state. Decryption
 * needs InvMixColumns of them, which follow. That map is linear, and a word of AES-128 is the XOR of
 * its right neighbour in the same round and in the round before. So its schedule stores columns 2
 * and 3 only, and columns 0 and 1 cost decryption one XOR each. */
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
#define MIXED_WORD(i) (16 * .Lrounds + 4 * (i))  /* of a longer key, from word 4 on */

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
        .if .Lrounds > 10
        words   lw, MIXED_WORD(4 * \round), KEYS, \n0, \n1, \n2, \n3
        .else
        lw      \n2, MIXED_KEY(\round, 2)(KEYS)
        lw      \n1, MIXED_KEY(\round - 1, 2)(KEYS)
        lw      \n0, MIXED_KEY(\round - 2, 2)(KEYS)
        lw      \n3, MIXED_KEY(\round, 3)(KEYS)
        xor     \n1, \n1, \n2
        xor     \n0, \n0, \n2
        .endif
        inverse_shift_rows add_column, \n0, \n1, \n2, \n3, \state
.endm

.macro add_odd_to_even
        xor     a3, a3, t3
        xor     a4, a4, t4
        xor     a5, a5, t5
        xor     a6, a6, t6
.endm

.macro define_blocks name, rounds
        .set .Lrounds, \rounds
function \name\()_encrypt
        words   lw, 0, a1, EVEN
        words   lw, KEY(0, 0), KEYS, ODD
        add_odd_to_even
        rotate  30, EVEN
        la      TABLE, aes_round_tables + 2048
        .set .Lround, 1
        .rept \rounds / 2 - 1
        encrypt_round .Lround, ODD, EVEN
        encrypt_round (.Lround + 1), EVEN, ODD
        .set .Lround, .Lround + 2
        .endr
        encrypt_round .Lround, ODD, EVEN

        la      TABLE, aes_sbox
        words   lw, KEY(\rounds, 0), KEYS, EVEN
        rotate  2, EVEN
        shift_rows add_last_column, EVEN, ODD
        words   sw, 0, OUT, EVEN
        forget  EVEN, ODD, LOOKUPS
        ret
end_function \name\()_encrypt

function \name\()_decrypt
        words   lw, 0, a1, EVEN
        words   lw, KEY(\rounds, 0), KEYS, ODD
        rotate  30, EVEN
        add_odd_to_even
        la      TABLE, aes_inverse_round_tables + 2048
        .set .Lround, \rounds - 1
        .rept \rounds / 2 - 1
        decrypt_round .Lround, ODD, EVEN
        decrypt_round (.Lround - 1), EVEN, ODD
        .set .Lround, .Lround - 2
        .endr
        decrypt_round 1, ODD, EVEN

        la      TABLE, aes_inverse_sbox
        words   lw, KEY(0, 0), KEYS, EVEN
        inverse_shift_rows add_last_column, EVEN, ODD
        words   sw, 0, OUT, EVEN
        forget  EVEN, ODD, LOOKUPS
        ret
end_function \name\()_decrypt
.endm

define_blocks aes, 10
define_blocks aes192, 12
define_blocks aes256, 14

#include "schedule.inc"
