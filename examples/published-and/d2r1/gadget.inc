/* The order of Listing 7 in Kiaei et al., Architecture Support for Bitslicing. Each value is masked,
 * but a sharing is followed by its own rotation, and the two differ by the secret. */
.include "xmask.inc"
.include "xskiva.inc"

.macro published z, a, b
        rbgsamp t0
        rbgsamp t1
        xor     t2, \b, t0
        subrot  t3, t0, 2
        xor     t4, t2, t3      /* b, refreshed */
        xor     t3, t3, t3
        and     t5, \a, t4
        subrot  t6, t4, 2
        and     a6, t6, \a
        xor     t6, t6, t6
        xor     a7, t1, t5
        xor     a1, a7, a6
        subrot  a2, t1, 2
        xor     \z, a2, a1
.endm
