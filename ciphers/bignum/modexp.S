/* Exponentiation with a fixed window, from the top. limbs.inc has the register map. */
#include "limbs.inc"
#include "frame.inc"

#define DIGITS (8 * BYTES / WINDOW)

/* Copies to TO the table's entry for digit COUNT of the exponent, reading every entry. The digits
 * are taken in falling order, so each is at the top of its limb, and is then shifted out. */
function bignum_select
        lw      FROM, COUNT(sp)
        li      X, LIMB_BITS - WINDOW
        srli    FROM, FROM, 1 /* two digits to a byte */
        andi    FROM, FROM, -LIMB
        add     FROM, FROM, sp
        lw      LO, EXPONENT(FROM)
        addi    LAST, TO, BYTES
        srl     HI, LO, X
        slli    LO, LO, WINDOW
        sw      LO, EXPONENT(FROM)

        addi    OTHER, sp, TABLE
1:      .irp column, COLUMNS
        li      \column, 0
        .endr
        mv      FROM, OTHER
        addi    END, OTHER, TABLE_BYTES - BYTES
        addi    END, END, BYTES
        mv      X, HI
2:      each_limb lw, 0, FROM, BAND_LIMBS
        addi    FROM, FROM, BYTES
        seqz    MASK, X
        neg     MASK, MASK
        addi    X, X, -1
        .irp limb, BAND_LIMBS
        and     \limb, \limb, MASK
        .endr
        or      C0, C0, B0
        or      C1, C1, B1
        or      C2, C2, B2
        or      C3, C3, B3
        or      C4, C4, B4
        or      C5, C5, B5
        or      C6, C6, B6
        or      C7, C7, B7
        bne     FROM, END, 2b
        each_limb sw, 0, TO, COLUMNS
        addi    OTHER, OTHER, BAND
        addi    TO, TO, BAND
        bne     TO, LAST, 1b
        jr      LINK
end_function bignum_select

function bignum_modexp
        lw      X, 0(a3)
        andi    X, X, 1
        beqz    X, .Leven
        addi    sp, sp, -TABLE_BYTES
        enter   TABLE, SAVED
        sw      a0, POWER_SLOT(sp)
        widen
        /* The base waits in the table until R * R is known. */
        on_frame LINK, bignum_copy, TABLE
        mv      FROM, a2
        on_frame LINK, bignum_copy, EXPONENT
        mv      FROM, a3
        on_frame LINK, bignum_copy, MODULUS
        jal     bignum_prepare

        /* Entry i is base^i * R. */
        on_frame ra, bignum_multiply, PRODUCT, VALUE, TABLE
        jal     bignum_reduce
        on_frame LINK, bignum_copy, FACTOR, VALUE
        on_frame LINK, bignum_copy, TABLE, NEGATED
        on_frame LINK, bignum_copy, (TABLE+BYTES), VALUE
.Lentry:
        addi    TO, TO, BYTES
        sw      TO, COUNT(sp)
        multiply_value
        lw      TO, COUNT(sp)
        addi    FROM, sp, VALUE
        jal     LINK, bignum_copy
        addi    END, FROM, TABLE - VALUE
        addi    END, END, TABLE_BYTES - BYTES
        bne     TO, END, .Lentry

        li      X, DIGITS - 1
        sw      X, COUNT(sp)
        on_frame LINK, bignum_select, VALUE
        lw      X, COUNT(sp)
.Ldigit:
        addi    X, X, -1
        sw      X, COUNT(sp)
        .rept WINDOW
        square_value
        .endr
        on_frame LINK, bignum_select, FACTOR
        multiply_value
        lw      X, COUNT(sp)
        bnez    X, .Ldigit

        /* VALUE / R is at most the modulus. */
        on_frame LINK, bignum_copy, PRODUCT, VALUE
        .set .Lat, BYTES
        .rept LIMBS
        sw      zero, PRODUCT + .Lat(sp)
        .set .Lat, .Lat + LIMB
        .endr
        jal     bignum_reduce
        li      CARRY, 0
        addi    OTHER, sp, NEGATED
        jal     bignum_subtract_once
        lw      TO, POWER_SLOT(sp)
        addi    FROM, sp, VALUE
        jal     LINK, bignum_copy
        forget_limbs
        forget  OTHER
        wipe_frame COUNT, (TABLE + TABLE_BYTES), LIMB
        narrow

        li      a0, 0
        each_slot take_back, SAVED
        li      X, TABLE + TABLE_BYTES
        add     sp, sp, X
        ret
.Leven: li      a0, -1
        ret
end_function bignum_modexp
