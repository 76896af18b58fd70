// Portable C, with the gadgets of Ishai, Sahai and Wagner.
#include <stdint.h>
#include <string.h>

#include "randombytes.h"

#define SHARES 2
#define ROUNDS 44

typedef struct {
  uint32_t share[SHARES];
} word;

// The compiler may not regroup a sum across this.
static inline uint32_t settled(uint32_t x) {
  __asm__ volatile("" : "+r"(x));
  return x;
}

static uint32_t fresh(void) {
  uint32_t mask;
  randombytes((uint8_t *)&mask, sizeof mask);
  return mask;
}

static word left(word x, int distance) {
  for (int i = 0; i < SHARES; i++) {
    x.share[i] = x.share[i] << distance | x.share[i] >> (32 - distance);
  }
  return x;
}

static word sum(word x, word y) {
  for (int i = 0; i < SHARES; i++) x.share[i] = settled(x.share[i] ^ y.share[i]);
  return x;
}

static word refreshed(word x) {
  const uint32_t mask = fresh();
  return sum(x, (word){{mask, mask}});
}

__attribute__((noinline)) static void product(word *z, const word *x, const word *y) {
  const uint32_t mask = fresh();
  const uint32_t cross = settled(mask ^ (x->share[0] & y->share[1])) ^ (x->share[1] & y->share[0]);
  z->share[0] = (x->share[0] & y->share[0]) ^ mask;
  z->share[1] = (x->share[1] & y->share[1]) ^ settled(cross);
}

__attribute__((noinline)) static void expand(word keys[ROUNDS], const word key[4]) {
  memcpy(keys, key, 4 * sizeof *key);
  for (int i = 4; i < ROUNDS; i++) {
    const word mixed = refreshed(sum(left(keys[i - 1], 29), keys[i - 3]));
    keys[i] = sum(sum(keys[i - 4], mixed), left(mixed, 31));
    keys[i].share[0] ^= ~3u ^ (0x3c2ce51207a635dbu >> (i - 4) & 1);
  }
}

void encrypt(word out[2], const word text[2], const word key[4]) {
  word keys[ROUNDS], y = text[0], x = text[1];
  expand(keys, key);
  for (int i = 0; i < ROUNDS; i++) {
    word z, a = left(x, 1), b = refreshed(left(x, 8));
    product(&z, &a, &b);
    z = sum(sum(sum(z, y), left(x, 2)), keys[i]);
    y = x, x = z;
  }
  out[0] = y, out[1] = x;
}
