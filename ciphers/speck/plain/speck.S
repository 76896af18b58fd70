/* Speck-64/128 without masks. */
#define ADD add
#define SUB sub
#define XOR xor
#define RORI rori
#include "unrolled.inc"
