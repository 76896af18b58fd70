/* What all of bignum shares. A limb is a register: one word for each of BIGNUM_LANES.
 *
 *   TO, FROM, OTHER  the result and the two operands of a routine, which may change them
 *   END              where FROM stops
 *   LAST             where an outer loop stops
 *   X, LO, HI        a limb and its product
 *   CARRY, MASK      a whole limb each; DONE, a finished limb, is the register of MASK
 *   B0 to B7         a band: eight limbs of one factor
 *   C0 to C7         the eight columns of the product that the band is working on
 *   LINK             the return address of a routine that calls no other; the rest use ra
 *
 * The upper lanes of sp and of the arguments are unspecified. Addresses ignore them and branches do
 * not, so a loop compares only pointers that were derived from the same register. */
.include "function.inc"
#if BIGNUM_LANES > 1
#include "compose.h"
#endif

#define BYTES 128
#define LIMB (4 * BIGNUM_LANES)
#define LIMB_BITS (8 * LIMB)
#define LIMBS (BYTES / LIMB)
#define BAND (8 * LIMB)
#define BANDS (BYTES / BAND)

#define TO a0
#define FROM a1
#define OTHER a2
#define END a3
#define X a4
#define CARRY a5
#define LO a6
#define HI a7
#define LINK t0
#define LAST t1
#define MASK t2
#define DONE t2
#define B0 t3
#define B1 t4
#define B2 t5
#define B3 t6
#define B4 s0
#define B5 s1
#define B6 s2
#define B7 s3
#define C0 s4
#define C1 s5
#define C2 s6
#define C3 s7
#define C4 s8
#define C5 s9
#define C6 s10
#define C7 s11
#define BAND_LIMBS B0, B1, B2, B3, B4, B5, B6, B7
#define COLUMNS C0, C1, C2, C3, C4, C5, C6, C7
#define SAVED ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11

.macro widen
#if BIGNUM_LANES > 1
        compose_enter COMPOSE_WIDE, BIGNUM_LANES
#endif
.endm

.macro narrow
#if BIGNUM_LANES > 1
        compose_release
#endif
.endm

/* Hart 0 gets its saved registers back, but the other lanes do not. */
.macro forget_limbs
        forget  X, CARRY, LO, HI, MASK, B0, B1, B2, B3
#if BIGNUM_LANES > 1
        forget  B4, B5, B6, B7, COLUMNS
#endif
.endm

/* Loads or stores consecutive limbs. */
.macro each_limb access, offset, base, registers:vararg
        .set .Llimb, \offset
        .irp register, \registers
        \access \register, .Llimb(\base)
        .set .Llimb, .Llimb + LIMB
        .endr
.endm

/* CARRY:TO = FROM + OTHER, or FROM + (OTHER & MASK). The pointers stay. Each store waits for the
 * next limb's loads, to fill their delay. */
.macro add_limbs masked=0
        .set .Lat, 0
        .rept LIMBS
        lw      HI, .Lat(OTHER)
        lw      LO, .Lat(FROM)
        .if \masked
        and     HI, HI, MASK
        .endif
        .if .Lat == 0
        add     X, LO, HI
        sltu    CARRY, X, HI
        .else
        sw      X, .Lat - LIMB(TO)
        add     X, LO, HI
        sltu    HI, X, HI
        add     X, X, CARRY
        sltu    CARRY, X, CARRY
        or      CARRY, CARRY, HI
        .endif
        .set .Lat, .Lat + LIMB
        .endr
        sw      X, BYTES - LIMB(TO)
.endm
