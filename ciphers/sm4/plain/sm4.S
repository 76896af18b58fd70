/* SM4 with T-tables, fully unrolled. The core has no cache, so its time is constant.
 *
 * Words are kept rotated left by two bits, which makes the low byte a table offset without a
 * shift. The schedule holds the 32 round keys, rotated likewise. Only caller-saved registers are
 * used:
 *
 *   a0  output     TABLE  the middle of four tables     KEYS  the round keys, or CK
 *   STATE  four words     PAIR  a sum that two rounds have in common     t0..t3  the look-ups */
#include "constants.inc"
.include "function.inc"

#define TABLE a1
#define KEYS a2
#define STATE a3, a4, a5, a6
#define REVERSED_STATE a6, a5, a4, a3
#define PAIR a7

/* One table for each byte of a word. Subsections let one pass over the S-box fill all four. */
.macro round_tables name, layer:vararg
        table   \name
        .set .Lx, 0
        .rept 256
        apply   .Ly, (.Lx ^ .Linput_constant), .Lto_aes
        field_power .Ly, .Ly, 254
        apply   .Ly, .Ly, .Lfrom_aes
        rotations .Ly, (.Ly ^ SBOX_CONSTANT), \layer
        .irp byte, 0, 1, 2, 3
        .subsection \byte
        rotations .Lentry, .Ly, (8 * \byte + 2)
        .word   .Lentry
        .endr
        .set .Lx, .Lx + 1
        .endr
.endm

round_tables data_tables, DATA_LAYER
round_tables key_tables, KEY_LAYER
table key_constants
        round_constants rotation=2

/* With `keep`, the new word is stored as a round key. */
.macro round step, keep, x0, x1, x2, x3
        lw      t3, .Lkey(KEYS)
        .if .Lround % 2 == 0
        xor     PAIR, \x2, \x3
        xor     t0, PAIR, \x1
        .else
        xor     t0, PAIR, \x3
        .endif
        xor     t0, t0, t3
        srli    t1, t0, 8
        srli    t2, t0, 16
        rori    t3, t0, 24
        .irp lookup, t0, t1, t2, t3
        andi    \lookup, \lookup, 0x3fc
        add     \lookup, \lookup, TABLE
        .endr
        lw      t0, -2048(t0)
        lw      t1, -1024(t1)
        lw      t2, 0(t2)
        lw      t3, 1024(t3)
        .irp lookup, t0, t1, t2, t3
        xor     \x0, \x0, \lookup
        .endr
        .if \keep
        sw      \x0, .Lkey(a0)
        .endif
        .set .Lround, .Lround + 1
        .set .Lkey, .Lkey + \step
.endm

.macro rounds first_key, step, keep, x0, x1, x2, x3
        .set .Lround, 0
        .set .Lkey, \first_key
        .rept 8
        round   \step, \keep, \x0, \x1, \x2, \x3
        round   \step, \keep, \x1, \x2, \x3, \x0
        round   \step, \keep, \x2, \x3, \x0, \x1
        round   \step, \keep, \x3, \x0, \x1, \x2
        .endr
.endm

.macro load_block
        .set .Loffset, 0
        .irp word, STATE
        lw      \word, .Loffset(a1)
        .set .Loffset, .Loffset + 4
        .endr
        .irp word, STATE
        rev8    \word, \word
        rori    \word, \word, 30
        .endr
.endm

.macro block_function name, first_key, step
function \name
        load_block
        la      TABLE, data_tables + 2048
        rounds  \first_key, \step, 0, STATE
        .set .Loffset, 0
        .irp word, REVERSED_STATE
        rori    \word, \word, 2
        rev8    \word, \word
        sw      \word, .Loffset(a0)
        .set .Loffset, .Loffset + 4
        .endr
        forget  STATE, PAIR, t0, t1, t2, t3
        ret
end_function \name
.endm

block_function sm4_encrypt, 0, 4
block_function sm4_decrypt, 124, -4

.macro add_parameter word, parameter
        rotations .Lparameter, \parameter, 2
        li      t0, .Lparameter
        xor     \word, \word, t0
.endm

.macro add_parameters x0, x1, x2, x3, fk0, fk1, fk2, fk3
        add_parameter \x0, \fk0
        add_parameter \x1, \fk1
        add_parameter \x2, \fk2
        add_parameter \x3, \fk3
.endm

function sm4_expand
        load_block
        add_parameters STATE, SYSTEM_PARAMETERS
        la      TABLE, key_tables + 2048
        la      KEYS, key_constants
        rounds  0, 4, 1, STATE
        forget  STATE, PAIR, t0, t1, t2, t3
        ret
end_function sm4_expand
