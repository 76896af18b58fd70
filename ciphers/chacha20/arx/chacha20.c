// ChaCha20's block function on the ARX element. chacha20.arx explains the data memory.
#include "chacha20.h"

#include "arx_call.h"

LEAVE_SAVED_REGISTERS_ALONE;

enum { INPUT = 0, BLOCK = 8 };

#define CELL(state, row, column) ARX_HALF((state) + 2 * (row) + (column) % 2, (column) / 2)

ARX_LOADER(chacha20_block, chacha20_arx_block)
ARX_LOADER(chacha20_stream, chacha20_arx_block)

static inline void put_row(int row, uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3) {
  CELL(INPUT, row, 0) = w0;
  CELL(INPUT, row, 1) = w1;
  CELL(INPUT, row, 2) = w2;
  CELL(INPUT, row, 3) = w3;
}

WIPES_REGISTERS void chacha20_block(chacha20_keystream *out, uint32_t counter,
                                    const chacha20_nonce *nonce, const chacha20_key *key) {
  static const _Alignas(4) char sigma[] = "expand 32-byte k";
  const arx_half_t *s = (const void *)sigma, *k = (const void *)key, *n = (const void *)nonce;
  put_row(0, s[0], s[1], s[2], s[3]);
  put_row(1, k[0], k[1], k[2], k[3]);
  put_row(2, k[4], k[5], k[6], k[7]);
  put_row(3, counter, n[0], n[1], n[2]);
  arx_call(&chacha20_arx_block);
  arx_half_t *words = (void *)out;
#pragma GCC unroll 8
  for (int i = 0; i < 16; i += 2) {
    const uint32_t first = CELL(BLOCK, i / 4, i % 4), second = CELL(BLOCK, i / 4, i % 4 + 1);
    words[i] = first;
    words[i + 1] = second;
  }
  arx_wipe(INPUT + 2, 14, 2);  // the first row is the constant
}
