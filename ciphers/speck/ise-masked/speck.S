/* Speck-64/128 on two Boolean shares with Xmask. */
.include "xmask.inc"

#define ADD mask.b.add
#define SUB mask.b.sub
#define XOR mask.b.xor
#define RORI mask.b.rori
#include "unrolled.inc"
