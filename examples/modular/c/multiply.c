// The multiplication of Ishai, Sahai and Wagner, on two shares whose sum modulo Q is the value.
#include <stdint.h>
#include <stdlib.h>

#define Q 3329
#define COEFFICIENTS 4

// The compiler may not regroup a sum across this, or a mask could come too late.
static inline uint32_t settled(uint32_t x) {
  __asm__ volatile("" : "+r"(x));
  return x;
}

// For x below 2 to the 25, with no branch and no division
static inline uint32_t reduce(uint32_t x) {
  return settled(x - Q * (uint32_t)((uint64_t)x * 41285358 >> 37));
}

// It is uniform to within 2 to the -20.
static inline uint32_t random_mask(void) { return (uint64_t)arc4random() * Q >> 32; }

void multiply(uint16_t z[][2], const uint16_t x[][2], const uint16_t y[][2]) {
  for (int i = 0; i < COEFFICIENTS; i++) {
    const uint32_t mask = random_mask();
    const uint32_t cross = reduce(reduce(Q - mask + x[i][0] * y[i][1]) + x[i][1] * y[i][0]);
    z[i][0] = reduce(mask + x[i][0] * y[i][0]);
    z[i][1] = reduce(cross + x[i][1] * y[i][1]);
  }
}
