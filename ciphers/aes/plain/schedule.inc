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

/* A longer key goes word by word. a6 is the newest word and a5 its InvMixColumns, which follows the
 * same recurrence except after an S-box. a3 and a4 take the older ones. */
.macro mix_newest
        index   a6, a6, a6, a6, FAR_TABLE
        lw      t0, -2048(t0)
        inverse_mix a5
.endm

.macro substitute_newest distance, constant
        index   a6, a6, a6, a6, FAR_TABLE
        lw      t0, 0(t0)
        lw      t1, 0(t1)
        lw      t2, 0(t2)
        lw      a7, -1024(a7)
        packh   t0, t0, t1
        packh   t2, t2, a7
        pack    a6, t0, t2
        rori    a6, a6, (\distance - 2) & 31
        .if \constant
        xori    a6, a6, \constant << 2
        .endif
.endm

.macro next_word key_words, distance, constant
        .if .Li < 4 * (.Lrounds + 1)
        .set .Lmixed, .Li < 4 * .Lrounds
        .set .Lderived, .Lmixed && .Li - \key_words >= 4
        lw      a3, 4 * (.Li - \key_words)(a0)
        .ifnb \distance
        .set .Lderived, 0
        substitute_newest \distance, \constant
        .elseif .Lderived
        lw      a4, MIXED_WORD(.Li - \key_words)(a0)
        .endif
        .if .Li - \key_words < 4
        rotate  30, a3
        .endif
        xor     a6, a6, a3
        sw      a6, 4 * .Li(a0)
        .if .Lderived
        xor     a5, a5, a4
        .elseif .Lmixed
        mix_newest
        .endif
        .if .Lmixed
        sw      a5, MIXED_WORD(.Li)(a0)
        .endif
        .set .Li, .Li + 1
        .endif
.endm

.macro define_expand name, key_words
        .set .Lrounds, \key_words + 6
function \name\()_expand
        words   lw, 0, a1, ODD
        words   sw, 0, a0, ODD
        mv      t3, a1
        la      TABLE, aes_schedule_tables + 2048
        addi    FAR_TABLE, TABLE, 1024
        .set .Li, 4
        .rept \key_words - 4
        lw      a6, 4 * .Li(t3)
        rotate  30, a6
        sw      a6, 4 * .Li(a0)
        mix_newest
        sw      a5, MIXED_WORD(.Li)(a0)
        .set .Li, .Li + 1
        .endr
        .irp constant, ROUND_CONSTANTS
        next_word \key_words, 8, \constant
        .rept 3
        next_word \key_words
        .endr
        .if \key_words == 8
        next_word 8, 0, 0
        next_word 8
        .endif
        next_word \key_words
        next_word \key_words
        .endr
        forget  EVEN, ODD, LOOKUPS
        ret
end_function \name\()_expand
.endm

define_expand aes192, 6
define_expand aes256, 8
