// Every conversion is one blocking job of the T-DMA.
#include "transpose.h"

int transpose_run(void *destination, const void *source, uint32_t shape, uint32_t flags) {
  return tdma_run(destination, source, shape, flags);
}

#define DEFINE(n, k)                                                      \
  int transpose_##n##x##k(uint32_t *slices, const uint32_t *items) {      \
    return tdma_run(slices, items, tdma_shape(1, 1, k, n), TDMA_FORWARD); \
  }
TRANSPOSE_SIZES(DEFINE)
