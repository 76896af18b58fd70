// Encrypts the example of FIPS 197 with masked AES. The plain values here are for show: a product
// would receive its key in shares.
#include <stdio.h>

#include "aes.h"
#include "xmask.h"

static void share(aes_block *block, int index, uint8_t value) {
  block->share[1][index] = rbgsamp();
  block->share[0][index] = block->share[1][index] ^ value;
}

int main(void) {
  aes_key key;
  aes_block block;
  aes_schedule schedule;
  for (int i = 0; i < 16; i++) {
    share(&key, i, i);
    share(&block, i, 0x11 * i);
  }
  aes_expand(&schedule, &key);
  aes_encrypt(&block, &block, &schedule);
  for (int i = 0; i < 16; i++) printf("%02x", block.share[0][i] ^ block.share[1][i]);
  putchar('\n');
  return 0;
}
