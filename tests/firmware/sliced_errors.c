// Spoils what a compiled circuit returns, and prints what its `_bytes` function then releases.
#include <stdio.h>

#include "toy_bytes.h"

_Static_assert(TOY_LANES == 4, "the protection must give four lanes");

static int reported;
static uint32_t flipped;

int __real_toy_mix(uint32_t *y, const uint32_t *x, const uint32_t *tweak);

int __wrap_toy_mix(uint32_t *y, const uint32_t *x, const uint32_t *tweak) {
  const int result = __real_toy_mix(y, x, tweak);
  y[11] ^= flipped;
  return result | reported;
}

static void attempt(const char *what, int result, uint32_t flip, uintptr_t skew) {
  uint32_t items[TOY_LANES] = {1, 2, 4, 8};
  const uint32_t tweaks[TOY_LANES] = {0};
  reported = result;
  flipped = flip;
  result = toy_mix_bytes(items, (uint32_t *)((uintptr_t)items + skew), tweaks);
  printf("%s: %d, %lx %lx %lx %lx\n", what, result, items[0], items[1], items[2], items[3]);
}

int main(void) {
  attempt("in place", 0, 0, 0);
  attempt("reported fault", -1, 0, 0);
  attempt("wrong copy", 0, 0x00010000, 0);
  if (TOY_TIME_COPIES == 2) attempt("wrong time copy", 0, 0x01000100, 0);
  attempt("misaligned", 0, 0, 2);
  return 0;
}
