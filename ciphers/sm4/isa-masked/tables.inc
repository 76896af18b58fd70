/* The linear maps into and out of the tower field, as tables that serve either share.
 *
 * An element of the AES field is h Y + l Y^16, with h and l in GF(16) and Y + Y^16 = 1. Its norm is
 * d = h (l + N h) + l (N l), where N = Y^17, and its inverse is (l Y + h Y^16) / d.
 *
 * GF(16) has the normal basis B, B^2, B^4, B^8, where B^5 = 1. Bits 2j and 2j + 1 of a byte in
 * tower form are coefficient j of h and of l. */
#include "constants.inc"

field_power .LB, 3, 51
field_power .Ltrace, 3, 16
field_power .LY, (.Ltrace ^ 3), 254
field_product .LY, .LY, 3
field_power .LN, .LY, 17

/* The element h `even` + l `odd` */
.macro combine symbol, x, even, odd
        .set .Lcombined, 0
        .irp j, 0, 1, 2, 3
        field_power .Lconjugate, .LB, (1 << \j)
        .set .Lfactor, (\even * ((\x >> (2 * \j)) & 1)) ^ (\odd * ((\x >> (2 * \j + 1)) & 1))
        field_product .Lterm, .Lconjugate, .Lfactor
        .set .Lcombined, .Lcombined ^ .Lterm
        .endr
        .set \symbol, .Lcombined
.endm

define_matrix .Ltower_to_aes, combine, .LY, (.LY ^ 1)
define_matrix .Laes_to_tower, preimage, .Ltower_to_aes
define_matrix .Lconjugate_to_aes, combine, (.LY ^ 1), .LY

/* (h, l) to the norm's other factors (l + N h, N l), to the fourth power as `multiply` needs */
.macro cofactors symbol, x, unused
        combine .Lh, \x, .LN, 1
        combine .Ll, \x, 0, .LN
        field_power .Lh, .Lh, 4
        field_power .Ll, .Ll, 4
        field_product .Lh, .Lh, .LY
        field_product .Ll, .Ll, (.LY ^ 1)
        apply   \symbol, (.Lh ^ .Ll), .Laes_to_tower
.endm

define_matrix .Lcofactors, cofactors
define_matrix .Lto_tower, compose, .Lto_aes, .Laes_to_tower
define_matrix .Lto_cofactors, compose, .Lto_tower, .Lcofactors
define_matrix .Lfrom_tower, compose, .Lconjugate_to_aes, .Lfrom_aes

/* Bit i of each image goes to bit 4i, which leaves room for the three other bytes. */
.macro sliced_images matrix
        .set .Lx, 0
        .rept 256
        apply   .Ly, .Lx, \matrix
        .set .Ly, (.Ly | (.Ly << 12)) & 0x000f000f
        .set .Ly, (.Ly | (.Ly << 6)) & 0x03030303
        .word   (.Ly | (.Ly << 3)) & 0x11111111
        .set .Lx, .Lx + 1
        .endr
.endm

/* The end of the S-box and a linear layer. The S-box's constant follows the 256 entries. */
.macro output_table name, layer:vararg
        table   \name
        .set .Lx, 0
        .rept 256
        apply   .Ly, .Lx, .Lfrom_tower
        rotations .Ly, .Ly, \layer
        .word   .Ly
        .set .Lx, .Lx + 1
        .endr
        rotations .Ly, (SBOX_CONSTANT * 0x01010101), \layer
        .word   .Ly
.endm

table input_tables
        sliced_images .Lto_tower
        sliced_images .Lto_cofactors

output_table data_table, DATA_LAYER
output_table key_table, KEY_LAYER

/* CK is laid out like round keys, as pairs whose share 1 is zero. */
table key_constants
        offset_system_parameters
        round_constants padding=4
