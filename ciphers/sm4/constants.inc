/* The constants and linear maps of SM4, derived while assembling.
 *
 * The S-box is A inv(A x + c) + c modulo x^8 + x^7 + x^6 + x^5 + x^4 + x^2 + 1, with a circulant A
 * (Liu et al., "Analysis of the SMS4 Block Cipher"). Sending x to a root of that polynomial in the
 * AES field is a change of basis, after which
 *
 *   S(x) = .Lfrom_aes inv(.Lto_aes (x + .Linput_constant)) + SBOX_CONSTANT
 *
 * A matrix is a 64-bit symbol in the format of mask.f.aff. */
.include "field.inc"

#define SBOX_TAPS 0xcb
#define SBOX_CONSTANT 0xd3
#define ROOT 0x23
#define SYSTEM_PARAMETERS 0xa3b1bac6, 0x56aa3350, 0x677d9197, 0xb27022dc

/* The linear layers L and L', as the left rotations that they add up */
#define DATA_LAYER 0, 2, 10, 18, 24
#define KEY_LAYER 0, 13, 23

.macro apply symbol, x, matrix
        .set .Lapplied, 0
        .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        .set .Lapplied, .Lapplied ^ ((((\matrix) >> (8 * \bit)) & 0xff) * (((\x) >> \bit) & 1))
        .endr
        .set \symbol, .Lapplied
.endm

/* The matrix of a linear map, whose images `map symbol, x, arguments` computes */
.macro define_matrix matrix, map, arguments:vararg
        .set .Lcolumns, 0
        .irp column, 0, 1, 2, 3, 4, 5, 6, 7
        \map .Limage, (1 << \column), \arguments
        .set .Lcolumns, .Lcolumns | (.Limage << (8 * \column))
        .endr
        .set \matrix, .Lcolumns
.endm

.macro compose symbol, x, first, second
        apply   \symbol, \x, \first
        apply   \symbol, \symbol, \second
.endm

.macro preimage symbol, y, matrix
        .set .Lcandidate, 0
        .rept 256
        apply   .Lreached, .Lcandidate, \matrix
        .if .Lreached == \y
        .set \symbol, .Lcandidate
        .endif
        .set .Lcandidate, .Lcandidate + 1
        .endr
.endm

/* The polynomial whose coefficients are the bits of x, at `point` */
.macro evaluate symbol, x, point
        .set .Lvalue, 0
        .irp degree, 7, 6, 5, 4, 3, 2, 1, 0
        field_product .Lvalue, .Lvalue, \point
        .set .Lvalue, .Lvalue ^ (((\x) >> \degree) & 1)
        .endr
        .set \symbol, .Lvalue
.endm

define_matrix .Lcirculant, byte_circulant, SBOX_TAPS
define_matrix .Lbasis, evaluate, ROOT
define_matrix .Linverse_basis, preimage, .Lbasis
define_matrix .Lto_aes, compose, .Lcirculant, .Lbasis
define_matrix .Lfrom_aes, compose, .Linverse_basis, .Lcirculant
preimage .Linput_constant, SBOX_CONSTANT, .Lcirculant

/* Sets `symbol` to the XOR of a word rotated left by each distance. */
.macro rotations symbol, word, distances:vararg
        .set .Lrotated, 0
        .irp distance, \distances
        .set .Lrotated, .Lrotated ^ ((\word) << ((\distance) & 31))
        .endr
        .set \symbol, (.Lrotated ^ (.Lrotated >> 32)) & 0xffffffff
.endm

/* Emits CK, each word rotated left by `rotation` and followed by `padding` zero bytes. */
.macro round_constants rotation=0, padding=0
        .set .Lbyte, 0
        .rept 32
        .set .Lword, 0
        .rept 4
        .set .Lword, (.Lword << 8) | (.Lbyte & 0xff)
        .set .Lbyte, .Lbyte + 7
        .endr
        rotations .Lword, .Lword, \rotation
        .word   .Lword
        .fill   \padding
        .endr
.endm

/* Emits FK plus the S-box's input constant. Every word of a key schedule that starts from these
 * carries the constant, so that no round has to add it. */
.macro offset_system_parameters
        .irp parameter, SYSTEM_PARAMETERS
        .word   \parameter ^ (.Linput_constant * 0x01010101)
        .endr
.endm

.macro table name
        .section .rodata.sm4_\name, "a"
        .balign 4
\name:
.endm
