/* What the variants of ChaCha20 have in common. */
.include "function.inc"

/* "expand 32-byte k" */
#define SIGMA0 0x61707865
#define SIGMA1 0x3320646e
#define SIGMA2 0x79622d32
#define SIGMA3 0x6b206574

#define DOUBLE_ROUNDS 10

/* The distances from share 0 to share 1. */
#define KEY_SHARE 32
#define NONCE_SHARE 12
#define BLOCK_SHARE 64

/* Two quarter rounds side by side, so that neither waits for a late result. The variant defines
 * `steps a, b, d, e, f, h, n`: a += b, d = (d ^ a) <<< n, and the same for e, f and h. */
.macro quarter_rounds a, b, c, d, e, f, g, h
        steps   \a, \b, \d, \e, \f, \h, 16
        steps   \c, \d, \b, \g, \h, \f, 12
        steps   \a, \b, \d, \e, \f, \h, 8
        steps   \c, \d, \b, \g, \h, \f, 7
.endm

/* Defines `steps` from one instruction for each operation. */
.macro define_steps add, xor, rori
        .macro steps a, b, d, e, f, h, n
        \add    \a, \a, \b
        \add    \e, \e, \f
        \xor    \d, \d, \a
        \xor    \h, \h, \e
        \rori   \d, \d, 32 - \n
        \rori   \h, \h, 32 - \n
        .endm
.endm
