#include "xmask.h"

static inline void one_round(masked_t *x, masked_t *y, masked_t key) {
  *x = mask_b_xor(mask_b_add(mask_b_rori(*x, 8), *y), key);
  *y = mask_b_xor(mask_b_rori(*y, 29), *x);
}

void encrypt(masked_t out[2], const masked_t text[2], const masked_t key[4]) {
  masked_t y = text[0], x = text[1], k = key[0], rest[3] = {key[1], key[2], key[3]};
  for (uint32_t number = 0; number < 27; number++) {
    one_round(&x, &y, k);
    masked_t next = rest[0];
    one_round(&next, &k, (masked_t){number, 0});
    rest[0] = rest[1], rest[1] = rest[2], rest[2] = next;
  }
  out[0] = y, out[1] = x;
}
