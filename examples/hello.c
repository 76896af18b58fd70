// make run SRC=examples/hello.c
//
// Adds two secrets without ever joining their shares, and times the addition.
#include <stdio.h>

#include "counters.h"
#include "xmask.h"

int main(void) {
  const masked_t x = mask_b_mask(1200), y = mask_b_mask(34);

  const uint32_t start = read_cycles();
  const masked_t sum = mask_b_add(x, y);
  const uint32_t cycles = read_cycles() - start;

  printf("%08lx ^ %08lx = %lu\n", sum.share0, sum.share1, mask_b_unmask(sum));
  printf("%lu cycles, with the moves that the compiler added\n", cycles);
  return 0;
}
