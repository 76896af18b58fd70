/* The tables of aes.S, derived while assembling. Every entry is a word. */
#include "constants.h"
.include "field.inc"

/* Powers of 3 run through the field, and powers of its inverse 0xf6 through their inverses. */
.macro define_sbox x, y
        .set .Lsbox_\x, \y
        .set .Linverse_sbox_\y, \x
.endm
.altmacro
define_sbox 0, %SBOX_CONSTANT
.noaltmacro
.set .Lx, 1
.set .Linverse, 1
.rept 255
        byte_circulant .Ly, .Linverse, SBOX_TAPS
        .set .Ly, .Ly ^ SBOX_CONSTANT
        .altmacro
        define_sbox %.Lx, %.Ly
        .noaltmacro
        field_product .Lx, .Lx, 3
        field_product .Linverse, .Linverse, 0xf6
.endr

.macro look_up box, x
        .ifc \box, identity
                .set .Lentry, \x
        .else
                .set .Lentry, .L\box\()_\x
        .endif
.endm

/* Sets .Lentry to box(x) for each x, and runs `emit`. */
.macro each_entry box, emit, arguments:vararg
        .set .Lx, 0
        .rept 256
                .altmacro
                look_up \box, %.Lx
                .noaltmacro
                \emit \arguments
                .set .Lx, .Lx + 1
        .endr
.endm

.macro emit_entry
        .word .Lentry
.endm

/* What the entry adds to a column when it stands in `row`, rotated left by two like the state. */
.macro emit_column row, factors:vararg
        .set .Lcolumn, 0
        .irp factor, \factors
                field_product .Lbyte, .Lentry, \factor
                .set .Lcolumn, (.Lcolumn >> 8) | (.Lbyte << 24)
        .endr
        .set .Lcolumn, .Lcolumn << (8 * \row + 2)
        .word (.Lcolumn | (.Lcolumn >> 32)) & 0xffffffff
.endm

.macro table name
        .section .rodata.\name, "a"
        .balign 4
        .global \name
\name:
.endm

.macro column_tables name, box, factors:vararg
        table \name
        .irp row, 0, 1, 2, 3
                each_entry \box, emit_column, \row, \factors
        .endr
.endm

column_tables aes_round_tables, sbox, 2, 1, 1, 3
column_tables aes_inverse_round_tables, inverse_sbox, 14, 9, 13, 11
table aes_inverse_sbox
        each_entry inverse_sbox, emit_entry

table aes_sbox
        each_entry sbox, emit_entry

/* The key schedule looks a byte up in the S-box and in its row's InvMixColumns table with one
 * address, so a copy of the S-box lies in the middle, within reach of all four. */
table aes_schedule_tables
        .irp row, 0, 1, 2, 3
                each_entry identity, emit_column, \row, 14, 9, 13, 11
                .if \row == 1
                        each_entry sbox, emit_entry
                .endif
        .endr
