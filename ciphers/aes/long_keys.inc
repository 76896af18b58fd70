/* The key schedule of AES-192 and AES-256 on two shares, as the standard's words in memory.
 *
 * A variant defines WORD_AT(i, share), the offset of a word from SCHEDULE; a pair of registers
 * NEWEST_0, NEWEST_1 for the last word; the temporaries OLD_0 and OLD_1; and the macro
 * `substitute_newest rotated, constant`, which applies SubWord to that pair, after RotWord if
 * `rotated`, and adds the constant. It then brings each round key into its own layout. */
#include "constants.h"

.macro copy_words share, key_words, key, newest, old
        .set .Li, 0
        .rept \key_words / 2
        lw      \old, 4 * (\key_words * \share + .Li)(\key)
        lw      \newest, 4 * (\key_words * \share + .Li + 1)(\key)
        sw      \old, WORD_AT(.Li, \share)(SCHEDULE)
        sw      \newest, WORD_AT(.Li + 1, \share)(SCHEDULE)
        .set .Li, .Li + 2
        .endr
.endm

/* One share of `count` words from .Lnext on */
.macro chain_words share, key_words, count, newest, old
        .set .Li, .Lnext
        lw      \old, WORD_AT(.Li - \key_words, \share)(SCHEDULE)
        .rept \count
        xor     \newest, \newest, \old
        .if .Li < .Lnext + \count - 1
        lw      \old, WORD_AT(.Li + 1 - \key_words, \share)(SCHEDULE)
        .endif
        sw      \newest, WORD_AT(.Li, \share)(SCHEDULE)
        .set .Li, .Li + 1
        .endr
.endm

.macro next_words key_words, count, rotated, constant
        .set .Lcount, 4 * (\key_words + 7) - .Lnext
        .if .Lcount > \count
        .set .Lcount, \count
        .endif
        .if .Lcount
        substitute_newest \rotated, \constant
        chain_words 0, \key_words, .Lcount, NEWEST_0, OLD_0
        chain_words 1, \key_words, .Lcount, NEWEST_1, OLD_1
        .set .Lnext, .Lnext + .Lcount
        .endif
.endm

.macro expand_words key_words, key
        copy_words 0, \key_words, \key, NEWEST_0, OLD_0
        copy_words 1, \key_words, \key, NEWEST_1, OLD_1
        .set .Lnext, \key_words
        .irp constant, ROUND_CONSTANTS
        .if \key_words == 8
        next_words 8, 4, 1, \constant
        next_words 8, 4, 0, 0
        .else
        next_words 6, 6, 1, \constant
        .endif
        .endr
.endm
