/* Schoolbook multiplication and squaring, band by band. limbs.inc has the register map. */
#include "rows.inc"

#if BANDS > 1
.macro rows_function name, onto
function \name
        j       2f
1:      eight_rows 8, \onto
2:      addi    FROM, FROM, BAND
        addi    TO, TO, BAND
        bne     FROM, END, 1b
        jr      LINK
end_function \name
.endm

rows_function bignum_rows, 0
rows_function bignum_rows_onto, 1
#endif

.macro multiply_band onto
        each_limb lw, 0, OTHER, BAND_LIMBS
        eight_rows 0, \onto
        remaining_rows \onto
        each_limb sw, 0, TO, COLUMNS
.endm

/* TO = FROM * OTHER */
function bignum_multiply
#if BANDS > 1
        addi    END, FROM, BYTES
        addi    LAST, OTHER, BYTES - BAND
#endif
        multiply_band 0
#if BANDS > 1
1:      addi    OTHER, OTHER, BAND
        addi    FROM, FROM, -BYTES
        addi    TO, TO, BAND - BYTES
        multiply_band 1
        bne     OTHER, LAST, 1b
#endif
        ret
end_function bignum_multiply

function bignum_mul
        enter   64, SAVED
        widen
        jal     bignum_multiply
        forget_limbs
        narrow
        leave   64, SAVED
end_function bignum_mul

/* Multiplies each limb of the band at OTHER by every limb above it. */
.macro square_band onto
        each_limb lw, 0, OTHER, BAND_LIMBS
        .set .Lrow, 1
        .irp x, B1, B2, B3, B4, B5, B6, B7
        row     .Lrow, \x, .Lrow, (.Lrow-1), \onto
        sw      DONE, .Lrow * LIMB(TO)
        .set .Lrow, .Lrow + 1
        .endr
        li      C7, 0
        mv      FROM, OTHER
        remaining_rows \onto
        each_limb sw, 0, TO, COLUMNS
.endm

/* Doubles the limb in `limb`, adds `addend` and stores it. The carry out, up to 2, is in `out`. */
.macro double_and_add out, limb, addend, offset
        sltz    \out, \limb
        add     \limb, \limb, \limb
        add     \limb, \limb, \addend
        sltu    \addend, \limb, \addend
        add     \out, \out, \addend
        sw      \limb, \offset(TO)
.endm

/* TO = OTHER * OTHER: twice the products of different limbs, plus the squares of the limbs. */
function bignum_square
        addi    END, OTHER, BYTES
        sw      zero, 0(TO)
        square_band 0
#if BANDS > 1
        addi    LAST, END, -BAND
1:      addi    OTHER, OTHER, BAND
        sub     X, END, OTHER
        sub     TO, TO, X
        addi    TO, TO, BAND
        square_band 1
        bne     OTHER, LAST, 1b
#endif
        addi    TO, TO, BAND - 2 * BYTES
        addi    OTHER, END, -BYTES
        li      CARRY, 0
2:      .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        lw      X, \i * LIMB(OTHER)
        each_limb lw, (2*\i*LIMB), TO, C0, C1
        mul     LO, X, X
        mulhu   HI, X, X
        /* A square is 0, 1 or 4 modulo 8, so its low limb has room for a carry of up to 3. */
        add     LO, LO, CARRY
        double_and_add C2, C0, LO, (2*\i*LIMB)
        /* Its high limb has no such room. */
        add     HI, HI, C2
        sltu    C2, HI, C2
        double_and_add CARRY, C1, HI, ((2*\i+1)*LIMB)
        add     CARRY, CARRY, C2
        .endr
#if BANDS > 1
        addi    OTHER, OTHER, BAND
        addi    TO, TO, 2 * BAND
        bne     OTHER, END, 2b
#endif
        ret
end_function bignum_square
