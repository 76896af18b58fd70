// Arithmetic on unsigned 1024-bit integers.
//
// A number is its 32-bit words, the lowest first, and needs only their alignment. No branch and no
// address depends on a value, except that an even modulus is refused. Nothing is masked.
//
// The variants wide2 and wide4 compose two or four harts for the length of each call. Call them on
// hart 0 while it is not composed; they wait until the other harts are idle or offered.
#ifndef TESSERA_BIGNUM_H
#define TESSERA_BIGNUM_H

#include <stdint.h>

#define BIGNUM_WORDS 32

typedef struct {
  uint32_t word[BIGNUM_WORDS];
} bignum;

typedef struct {
  uint32_t word[2 * BIGNUM_WORDS];
} bignum_product;

// Sets `sum` to a + b modulo 2^1024, and returns the carry, 0 or 1. `sum` may be `a` or `b`.
uint32_t bignum_add(bignum *sum, const bignum *a, const bignum *b);

// Sets `product`, which overlaps neither factor, to a * b.
void bignum_mul(bignum_product *product, const bignum *a, const bignum *b);

// Sets `power` to base^exponent mod modulus, and returns 0. The modulus is any odd number, the base
// may exceed it, and 0^0 counts as 1. `power` may be any of the inputs. Takes 3 KiB of stack.
// With an even modulus, it returns -1 and writes nothing.
int bignum_modexp(bignum *power, const bignum *base, const bignum *exponent, const bignum *modulus);

#endif
