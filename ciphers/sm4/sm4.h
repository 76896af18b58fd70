// SM4 (GB/T 32907-2016).
//
// A key or block is SM4_SHARES Boolean shares, one after the other, each in the standard's byte
// order. firmware.mk defines SM4_SHARES: 1 for plain and 2 for the masked variants. Keys, blocks
// and schedules are secret, and masked variants never open them. Give every call fresh shares.
#ifndef TESSERA_SM4_H
#define TESSERA_SM4_H

#include <stdint.h>

#include "mode_cmac.h"
#include "mode_ctr.h"

typedef struct {
  _Alignas(4) uint8_t share[SM4_SHARES][16];
} sm4_block, sm4_key;

// Serves both directions. Its layout is the variant's own.
typedef struct {
  uint32_t words[72];
} sm4_schedule;

void sm4_expand(sm4_schedule *schedule, const sm4_key *key);

// `out` may be the same block as `in`.
void sm4_encrypt(sm4_block *out, const sm4_block *in, const sm4_schedule *schedule);
void sm4_decrypt(sm4_block *out, const sm4_block *in, const sm4_schedule *schedule);

// The modes take plain text and a masked key, and refresh that themselves.
DECLARE_CTR(sm4, sm4_block, 16);
DECLARE_CMAC(sm4, sm4_block, 16);

#endif
