/* Software gadgets on four bytes in the field of AES, as Boolean shares. The conventions are those
 * of boolean.inc, except that z must differ from the operands. */
.ifndef .Lbytes_included
.set .Lbytes_included, 1
.include "field.inc"
.include "xmask.inc"

.set .Llow_bits, 0x01010101

/* t = one bit of each byte of x, moved to the bottom of its byte. */
.macro byte_bits t, x, bit, low_bits
        .if \bit
        srli    \t, \x, \bit
        and     \t, \t, \low_bits
        .else
        and     \t, \x, \low_bits
        .endif
.endm

/* These load the image of one input bit under a linear map. */
.macro square_image image, bit, unused:vararg
        field_product .Limage, (1<<\bit), (1<<\bit)
        li      \image, .Limage
.endm

.macro matrix_image image, bit, low, high
        .if \bit >= 4
        matrix_image \image, (\bit-4), \high
        .elseif \bit == 0
        andi    \image, \low, 0xff
        .elseif \bit == 3
        srli    \image, \low, 24
        .else
        srli    \image, \low, 8 * \bit
        andi    \image, \image, 0xff
        .endif
.endm

/* z = a linear map of each byte of one word. Loading the next image hides the delay of mul. */
.macro linear_word z, x, t, image, low_bits, load_image, matrix:vararg
        \load_image \image, 0, \matrix
        byte_bits \z, \x, 0, \low_bits
        mul     \z, \z, \image
        \load_image \image, 1, \matrix
        .irp bit, 1, 2, 3, 4, 5, 6, 7
        byte_bits \t, \x, \bit, \low_bits
        mul     \t, \t, \image
        .if \bit < 7
        \load_image \image, (\bit+1), \matrix
        .endif
        xor     \z, \z, \t
        .endr
.endm

.macro linear_shares z0, z1, x0, x1, t, image, low_bits, map:vararg
        li      \low_bits, .Llow_bits
        linear_word \z0, \x0, \t, \image, \low_bits, \map
        li      \t, 0
        linear_word \z1, \x1, \t, \image, \low_bits, \map
        nop
.endm

/* The square of each byte. No randomness: the mask is squared too. */
.macro f_sqr z0, z1, x0, x1, t0, t1, t2
        linear_shares \z0, \z1, \x0, \x1, \t0, \t1, \t2, square_image
.endm

/* A linear map of each byte, with the public matrix of mask.f.aff in `low` and `high`. No
 * randomness: the mask is mapped too, so remask z if the matrix is singular. */
.macro f_aff z0, z1, x0, x1, low, high, t0, t1, t2
        linear_shares \z0, \z1, \x0, \x1, \t0, \t1, \t2, matrix_image, \low, \high
.endm

.macro product_constants low_bits, all_bits, modulus
        li      \low_bits, .Llow_bits
        li      \all_bits, 0xff
        li      \modulus, 0x1b
.endm

/* z ^= the bytes of x that a bit of y selects. The instruction `filler` hides the delay of mul. */
.macro partial_product z, x, y, bit, t, low_bits, all_bits, filler
        byte_bits \t, \y, \bit, \low_bits
        mul     \t, \t, \all_bits
        \filler
        and     \t, \t, \x
        xor     \z, \z, \t
.endm

/* z ^= x * (y0 ^ y1), or x * y0 if y1 is blank, doubling x in place. z lies between the two. */
.macro add_product z, x, carry, low_bits, all_bits, modulus, y0, t0, y1, t1
        .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        partial_product \z, \x, \y0, \bit, \t0, \low_bits, \all_bits, "srli \carry, \x, 7"
        .ifnb \y1
        partial_product \z, \x, \y1, \bit, \t1, \low_bits, \all_bits, "and \carry, \carry, \low_bits"
        .elseif \bit < 7
        and     \carry, \carry, \low_bits
        .endif
        .if \bit < 7
        mul     \carry, \carry, \modulus
        slli    \x, \x, 1
        andn    \x, \x, \low_bits
        xor     \x, \x, \carry
        .endif
        .endr
.endm

/* The product of each byte of x and y, with a fresh mask. Nine temporaries and two random words.
 * y is remasked first, so x and y may have related masks or be the same registers, and the
 * last three temporaries may be registers of y. */
.macro f_mul z0, z1, x0, x1, y0, y1, b0, b1, t0, t1, multiple, carry, constants:vararg
        rbgsamp \b1
        xor     \b0, \b1, \y0
        rbgsamp \z0
        xor     \b1, \b1, \y1
        mv      \z1, \z0
        product_constants \constants
        mv      \multiple, \x0
        add_product \z0, \multiple, \carry, \constants, \b0, \t0, \b1, \t1
        li      \multiple, 0
        li      \carry, 0
        mv      \multiple, \x1
        add_product \z1, \multiple, \carry, \constants, \b0, \t0, \b1, \t1
        nop
.endm

.endif
