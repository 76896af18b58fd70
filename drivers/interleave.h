// Moves the slice words of HARTS harts between two orders: hart after hart, as the T-DMA writes
// them, and side by side for each bit, as code in SIMD mode reads them. Define HARTS first.
#ifndef TESSERA_INTERLEAVE_H
#define TESSERA_INTERLEAVE_H

#include <stdint.h>

static inline void interleave(uint32_t *restrict to, const uint32_t *restrict from, int bits) {
#pragma GCC unroll 8
  for (int bit = 0; bit < bits; bit++) {
    uint32_t words[HARTS];
#pragma GCC unroll 4
    for (int hart = 0; hart < HARTS; hart++) words[hart] = from[hart * bits + bit];
#pragma GCC unroll 4
    for (int hart = 0; hart < HARTS; hart++) to[bit * HARTS + hart] = words[hart];
  }
}

static inline void separate(uint32_t *restrict to, const uint32_t *restrict from, int bits) {
#pragma GCC unroll 8
  for (int bit = 0; bit < bits; bit++) {
    uint32_t words[HARTS];
#pragma GCC unroll 4
    for (int hart = 0; hart < HARTS; hart++) words[hart] = from[bit * HARTS + hart];
#pragma GCC unroll 4
    for (int hart = 0; hart < HARTS; hart++) to[hart * bits + bit] = words[hart];
  }
}

static inline void wipe_slices(volatile uint32_t *words, int bits) {
#pragma GCC unroll 128
  for (int i = 0; i < HARTS * bits; i++) words[i] = 0;
}

#endif
