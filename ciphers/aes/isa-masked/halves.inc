/* A word of the state holds two slices, its halves. The S-box parts them, and joins them again.
 *
 * With Zbkb they move to the low and the high 16 bits. Without it that takes too long, so they stay
 * in the even and the odd bits. T1 is then scratch, and `select_halves` puts a mask in PRODUCT. */
#include "registers.inc"

#ifdef __riscv_zbkb

#define rotate rori
#define part_halves unzip
#define merge_halves zip
#define lower_halves pack

.macro select_halves
.endm

.macro swap_halves z, a
        rori    \z, \a, 16
.endm

#define upper_half swap_halves
#define first_slice unzip

.macro second_slice z, first, word
        swap_halves \z, \first
.endm

#else

.macro rotate z, a, distance:vararg
        srli    T1, \a, \distance
        slli    \z, \a, 32 - (\distance)
        or      \z, \z, T1
.endm

#define part_halves mv
#define merge_halves mv

.macro lower_halves z, a, b
        and     T1, \b, PRODUCT
        slli    T1, T1, 1
        and     \z, \a, PRODUCT
        or      \z, \z, T1
.endm

.macro select_halves
        li      PRODUCT, 0x55555555
.endm

.macro swap_halves z, a
        srli    \z, \a, 1
        lower_halves \z, \z, \a
.endm

.macro upper_half z, a
        srli    \z, \a, 1
.endm

/* The upper half is cleared, since other cores' adders would combine it with the lower. */
.macro first_slice z, word
        and     \z, \word, PRODUCT
.endm

.macro second_slice z, first, word
        srli    \z, \word, 1
        first_slice \z, \z
.endm

#endif
