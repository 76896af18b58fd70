// AES-128 (FIPS 197).
//
// A key or block is AES_SHARES Boolean shares, one after the other, each in the standard's byte
// order. firmware.mk defines AES_SHARES: 1 for plain and 2 for the masked variants. Keys, blocks
// and schedules are secret, and masked variants never open them. Give every call fresh shares.
#ifndef TESSERA_AES_H
#define TESSERA_AES_H

#include <stdint.h>

typedef struct {
  _Alignas(4) uint8_t share[AES_SHARES][16];
} aes_block, aes_key;

// Serves both directions. Its layout is the variant's own.
typedef struct {
  uint32_t words[88];
} aes_schedule;

void aes_expand(aes_schedule *schedule, const aes_key *key);

// `out` may be the same block as `in`.
void aes_encrypt(aes_block *out, const aes_block *in, const aes_schedule *schedule);
void aes_decrypt(aes_block *out, const aes_block *in, const aes_schedule *schedule);

#endif
