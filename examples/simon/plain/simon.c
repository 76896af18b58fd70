#include "simon.h"

#include "wipe.h"

static uint32_t rotated(uint32_t word, int left) { return word << left | word >> (32 - left); }
static uint32_t f(uint32_t x) { return (rotated(x, 1) & rotated(x, 8)) ^ rotated(x, 2); }

WIPES_REGISTERS void simon_expand(simon_schedule *schedule, const simon_key *key) {
  uint32_t *k = schedule->share[0];
  for (int i = 0; i < 4; i++) k[i] = key->share[0][i];
  for (int i = 0; i < SIMON_ROUNDS - 4; i++) {
    const uint32_t mixed = rotated(k[i + 3], 29) ^ k[i + 1];
    k[i + 4] = k[i] ^ mixed ^ rotated(mixed, 31) ^ ~3u ^ (0x3c2ce51207a635dbull >> i & 1);
  }
}

WIPES_REGISTERS void simon_encrypt(simon_block *out, const simon_block *in,
                                   const simon_schedule *schedule) {
  uint32_t y = in->share[0][0], x = in->share[0][1];
  for (int i = 0; i < SIMON_ROUNDS; i += 2) {
    y ^= f(x) ^ schedule->share[0][i];
    x ^= f(y) ^ schedule->share[0][i + 1];
  }
  *out = (simon_block){{{y, x}}};
}

WIPES_REGISTERS void simon_decrypt(simon_block *out, const simon_block *in,
                                   const simon_schedule *schedule) {
  uint32_t y = in->share[0][0], x = in->share[0][1];
  for (int i = SIMON_ROUNDS - 2; i >= 0; i -= 2) {
    x ^= f(y) ^ schedule->share[0][i + 1];
    y ^= f(x) ^ schedule->share[0][i];
  }
  *out = (simon_block){{{y, x}}};
}
