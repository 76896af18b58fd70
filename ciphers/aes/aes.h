// AES (FIPS 197). aes_* is AES-128, and aes192_* and aes256_* are the same for longer keys.
//
// A key or block is AES_SHARES Boolean shares, one after the other, each in the standard's byte
// order. firmware.mk defines AES_SHARES: 1 for plain and 2 for the masked variants. Keys, blocks
// and schedules are secret, and masked variants never open them. Give every call fresh shares.
#ifndef TESSERA_AES_H
#define TESSERA_AES_H

#include <stdint.h>

#include "mode_cmac.h"
#include "mode_ctr.h"

typedef struct {
  _Alignas(4) uint8_t share[AES_SHARES][16];
} aes_block, aes_key;

typedef struct {
  _Alignas(4) uint8_t share[AES_SHARES][24];
} aes192_key;

typedef struct {
  _Alignas(4) uint8_t share[AES_SHARES][32];
} aes256_key;

// Each serves both directions. Its layout is the variant's own.
typedef struct {
  uint32_t words[88];
} aes_schedule;

typedef struct {
  uint32_t words[104];
} aes192_schedule;

typedef struct {
  uint32_t words[120];
} aes256_schedule;

void aes_expand(aes_schedule *schedule, const aes_key *key);
void aes192_expand(aes192_schedule *schedule, const aes192_key *key);
void aes256_expand(aes256_schedule *schedule, const aes256_key *key);

// `out` may be the same block as `in`.
void aes_encrypt(aes_block *out, const aes_block *in, const aes_schedule *schedule);
void aes_decrypt(aes_block *out, const aes_block *in, const aes_schedule *schedule);
void aes192_encrypt(aes_block *out, const aes_block *in, const aes192_schedule *schedule);
void aes192_decrypt(aes_block *out, const aes_block *in, const aes192_schedule *schedule);
void aes256_encrypt(aes_block *out, const aes_block *in, const aes256_schedule *schedule);
void aes256_decrypt(aes_block *out, const aes_block *in, const aes256_schedule *schedule);

// The modes take plain text and a masked key, and refresh that themselves.
DECLARE_CTR(aes, aes_block, 16);
DECLARE_CTR(aes192, aes_block, 16);
DECLARE_CTR(aes256, aes_block, 16);
DECLARE_CMAC(aes, aes_block, 16);
DECLARE_CMAC(aes192, aes_block, 16);
DECLARE_CMAC(aes256, aes_block, 16);

#endif
