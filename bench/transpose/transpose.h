// Conversions between items and slice words, in the T-DMA's layout and with its results. Buffers
// are word-aligned and do not overlap. Items are plain values, so nothing here resists leakage.
#ifndef TESSERA_TRANSPOSE_H
#define TESSERA_TRANSPOSE_H

#include "tdma.h"

// The arguments and results of tdma_run().
int transpose_run(void *destination, const void *source, uint32_t shape, uint32_t flags);

// transpose_NxK turns the low K bits of N words into K words: bit i of slice j is bit j of item i,
// and the bits from N up are zero. The software variants check nothing and return TDMA_OK.
#define TRANSPOSE_SIZES(X) \
  X(1, 2) X(1, 4) X(1, 8) X(1, 16) X(1, 32) X(2, 2) X(4, 4) X(8, 8) X(16, 16) X(32, 32)
#define TRANSPOSE_DECLARE(n, k) int transpose_##n##x##k(uint32_t *slices, const uint32_t *items);
TRANSPOSE_SIZES(TRANSPOSE_DECLARE)

#endif
