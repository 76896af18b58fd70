/* The schedule runs on columns in a ring of pairs, and transposes each key as it stores it. */
#define W s0
#define W_1 s1
#define CONSTANT s2

/* Rows `row` and `row` + 2, of which `pack` takes the bytes */
.macro store_rows pack, round, row, c0, c1, c2, c3
        \pack   U, \c0, \c1
        \pack   V, \c2, \c3
        mask.b.packe W, U, V
        mask.b.packo V, U, V
        .if \round > 0
        xor     W, W, CONSTANT
        xor     V, V, CONSTANT
        .endif
        sw      W, 16 * \round + 4 * \row(KEY)
        sw      V, 16 * \round + 4 * \row + 8(KEY)
        sw      W_1, 16 * \round + 4 * \row + KEY_SHARE(KEY)
        sw      V_1, 16 * \round + 4 * \row + 8 + KEY_SHARE(KEY)
.endm

/* word += SubWord(before) rotated by `distance`, and the constant */
.macro add_substituted word, before, distance, constant
        mask.f.sqrmul U, \before, \before, 1
        mask.f.sqrmul V, U, \before, 1
        mask.f.sqrmul U, U, U, 2
        mask.f.sqrmul V, U, V, 3
        xor     \word, \word, CONSTANT
        .if \constant
        xori    \word, \word, \constant
        .endif
        mask.f.aff V, V, AFFINE
        mask.b.rorxor \word, V, \word, \distance
.endm

/* Makes word .Li in the first pair of the ring, and so on to the last. c0 to c2 are the three words
 * before it. */
.macro expand_from c0, c1, c2, word, ring:vararg
        .if .Li < .Lkey_words
        .elseif .Li % .Lkey_words == 0
        add_substituted \word, \c2, 8, .Lconstant
        field_product .Lconstant, .Lconstant, 2
        .elseif .Li % .Lkey_words == 4 && .Lkey_words == 8
        add_substituted \word, \c2, 0, 0
        .else
        mask.b.xor \word, \word, \c2
        .endif
        .if .Li % 4 == 3
        store_rows mask.b.packe, (.Li / 4), 0, \c0, \c1, \c2, \word
        store_rows mask.b.packo, (.Li / 4), 1, \c0, \c1, \c2, \word
        .endif
        .set .Li, .Li + 1
        .if .Li < 4 * (.Lrounds + 1)
        expand_from \c1, \c2, \word, \ring, \word
        .endif
.endm

/* The ring has the pairs of ROWS, and then some `more`, whose odd registers are `more_1`. */
.macro define_expand name, key_words, frame, more, more_1
        .set .Lkey_words, \key_words
        .set .Lrounds, \key_words + 6
function \name\()_expand
        enter   \frame, SAVED, CONSTANT\more\more_1
        mv      KEY, a0
        block   lw, a1, ROWS\more, a3, a5, a7, t2\more_1
        la      AFFINE_1, matrices
        load_affine FORWARD
        li      CONSTANT, SBOX_CONSTANT * 0x01010101
        .set .Li, 0
        .set .Lconstant, 1
        expand_from zero, zero, zero, ROWS\more
        forget_pairs
        leave   \frame, SAVED, CONSTANT\more\more_1
end_function \name\()_expand
.endm

define_expand aes, 4, 16
define_expand aes192, 6, 32, ", s4, s6", ", s5, s7"
define_expand aes256, 8, 48, ", s4, s6, s8, s10", ", s5, s7, s9, s11"
