/* Between the standard's byte order and a word of the state, which is two registers of one share.
 * The bytes are read at a0 and written at a1. */
#define LOW a3
#define HIGH a4
#define SPARE a5

.macro absorb_word offset, even, odd
        lw      LOW, \offset(a0)
        lw      HIGH, \offset + 4(a0)
        unzip   LOW, LOW
        unzip   HIGH, HIGH
        pack    SPARE, LOW, HIGH
        xor     \even, \even, SPARE
        srli    LOW, LOW, 16
        srli    HIGH, HIGH, 16
        pack    SPARE, LOW, HIGH
        xor     \odd, \odd, SPARE
.endm

.macro squeeze_word offset, even, odd, adding
        srli    LOW, \even, 16
        srli    HIGH, \odd, 16
        pack    HIGH, LOW, HIGH
        pack    LOW, \even, \odd
        squeeze_half \offset, LOW, \adding
        squeeze_half (\offset + 4), HIGH, \adding
.endm

.macro squeeze_half offset, half, adding
        .if \adding
        lw      SPARE, \offset(a0)
        .endif
        zip     \half, \half
        .if \adding
        xor     \half, \half, SPARE
        .endif
        sw      \half, \offset(a1)
.endm
