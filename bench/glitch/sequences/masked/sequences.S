#define SHARES 2
#include "../../../frame.inc"

/* Each takes the last result as soon as it can be forwarded. */
.macro forwarded
        mask.b.and t1, a4, a6
        mask.b.ior t1, a4, t1
        mask.b.add t1, t1, a4
        mask.b.sub t1, t1, a6
        mask.f.mul t3, t1, a4
.endm

.macro round_trip
        mask.b2a t1, a4
        mask.a2b t5, t1
        mask.b2a t3, t5
.endm

.macro nonlinear number
        .if \number == 0
        mask.b.and t1, a4, a6
        .elseif \number == 1
        mask.b.add t1, a6, a4
        .elseif \number == 2
        mask.a2b t1, a4
        .elseif \number == 3
        mask.b2a t1, a4
        .else
        mask.f.mul t1, a6, a4
        .endif
.endm

/* Each of the five follows each, itself included, and neighbours read the same shares. */
.macro back_to_back
        .irpc number, 00102030411213142232433440
        nonlinear \number
        .endr
        mask.b.xor t3, a4, a6
.endm

.macro linear
        .irp name, b.remask, a.remask, b.not, f.sqr
        mask.\name t1, a4
        .endr
        .irp name, b.slli, b.srli, b.rori
        mask.\name t1, a4, DISTANCE
        .endr
        mask.a.add t1, a4, a6
        mask.a.sub t1, a6, a4
        mask.b.xor t3, a4, a6
.endm

/* Two shares of a bit, side by side in one word, pass through the shifter. No net settles on a
 * value that depends on both, so only a glitch can join them. */
.macro one_word
        spaced  andi, t1, a4, 1
        spaced  andi, t5, a5, 1
        spaced  slli, t5, t5, 1
        spaced  or, t1, t1, t5
        spaced  srli, t2, t1, 1
        mask.b.remask t3, a4
.endm

        alone   forwarded,    independent_y, masked_z, forwarded
        alone   round_trip,   masked_x,      masked_z, round_trip
        alone   back_to_back, independent_y, masked_z, back_to_back
        alone   linear,       independent_y, masked_z, linear
        alone   one_word,     masked_x,      masked_z, one_word
