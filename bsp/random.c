// The C library's random numbers come from the SoC's generator, since programs take them for masks.
// A program may define any of these itself.
#include <stdlib.h>
#include <sys/types.h>

#include "randombytes.h"

#define WEAK __attribute__((weak))

static inline uint32_t fresh(void) {
  uint32_t word;
#ifdef TESSERA_GUEST
  __asm__ volatile("rbgsamp %0" : "=r"(word));
#else
  __asm__ volatile(".insn i SYSTEM, 0, %0, zero, 5" : "=r"(word));  // rbgsamp
#endif
  return word;
}

// Bytes outside whole words each get a word of their own, so no register ever holds two masks.
WEAK int randombytes(uint8_t *bytes, size_t size) {
  typedef uint32_t __attribute__((may_alias)) word_t;
  for (; size >= 4 && (uintptr_t)bytes % 4 == 0; size -= 4, bytes += 4) *(word_t *)bytes = fresh();
  while (size--) *bytes++ = fresh();
  return 0;
}

WEAK int rand(void) { return fresh() & RAND_MAX; }
WEAK long random(void) { return fresh() >> 1; }
WEAK void srand(unsigned seed) { (void)seed; }
WEAK void srandom(unsigned seed) { (void)seed; }
WEAK uint32_t arc4random(void) { return fresh(); }
WEAK void arc4random_buf(void *bytes, size_t size) { randombytes(bytes, size); }
WEAK int getentropy(void *bytes, size_t size) { return randombytes(bytes, size); }

WEAK ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
  (void)flags;
  return randombytes(bytes, size) ? -1 : (ssize_t)size;
}
