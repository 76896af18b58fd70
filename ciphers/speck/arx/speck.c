// Speck-64/128 on the ARX element. speck.arx names the same words of the data memory.
#include "speck.h"

#include "arx_call.h"

LEAVE_SAVED_REGISTERS_ALONE;

enum { ROUNDS = 27 };
enum { BLOCK = 0, L = 2, ONE = 5, KEYS = 8, T = 64 };

ARX_LOADER(speck_expand, speck_arx_expand)
ARX_LOADER(speck_encrypt, speck_arx_encrypt)
ARX_LOADER(speck_decrypt, speck_arx_decrypt)

// These copy to and from low lanes. Two words at a time hide the delay of a load.
static inline __attribute__((always_inline)) void put(int word, const void *from, int count) {
  const arx_half_t *words = from;
#pragma GCC unroll 16
  for (int i = 0; i < count; i += 2) {
    const uint32_t first = words[i], second = i + 1 < count ? words[i + 1] : 0;
    ARX_HALF(word + i, 0) = first;
    if (i + 1 < count) ARX_HALF(word + i + 1, 0) = second;
  }
}

static inline __attribute__((always_inline)) void get(void *to, int word, int count) {
  arx_half_t *words = to;
#pragma GCC unroll 16
  for (int i = 0; i < count; i += 2) {
    const uint32_t first = ARX_HALF(word + i, 0);
    if (i + 1 < count) words[i + 1] = ARX_HALF(word + i + 1, 0);
    words[i] = first;
  }
}

static inline __attribute__((always_inline)) void wipe(int word, int count) {
  arx_wipe(word, count, 1);
  arx_wipe(KEYS, ROUNDS, 1);
  arx_wipe(T, 1, 1);
}

WIPES_REGISTERS void speck_expand(speck_schedule *schedule, const speck_key *key) {
  put(KEYS, key->share[0], 1);
  put(L, key->share[0] + 4, 3);
  ARX_HALF(ONE, 0) = 1;
  arx_call(&speck_arx_expand);
  get(schedule->words, KEYS, ROUNDS);
  wipe(L, 3);
}

static inline __attribute__((always_inline)) void crypt_block(const arx_program_t *program,
                                                              speck_block *out,
                                                              const speck_block *in,
                                                              const speck_schedule *schedule) {
  put(BLOCK, in, 2);
  put(KEYS, schedule->words, ROUNDS);
  arx_call(program);
  get(out, BLOCK, 2);
  wipe(BLOCK, 2);
}

WIPES_REGISTERS void speck_encrypt(speck_block *out, const speck_block *in,
                                   const speck_schedule *schedule) {
  crypt_block(&speck_arx_encrypt, out, in, schedule);
}

WIPES_REGISTERS void speck_decrypt(speck_block *out, const speck_block *in,
                                   const speck_schedule *schedule) {
  crypt_block(&speck_arx_decrypt, out, in, schedule);
}
