// Speck-64/128, from Beaulieu et al., "The SIMON and SPECK Families of Lightweight Block Ciphers".
//
// A key or block is SPECK_SHARES Boolean shares, one after the other. Words are little-endian: a
// block is y, x and a key is k0, l0, l1, l2. firmware.mk defines SPECK_SHARES: 2 for the masked
// variants and 1 for the others. Keys, blocks and schedules are secret, and masked variants never
// open them. Give every call fresh shares.
#ifndef TESSERA_SPECK_H
#define TESSERA_SPECK_H

#include <stdint.h>

#include "mode_cmac.h"
#include "mode_ctr.h"

typedef struct {
  _Alignas(4) uint8_t share[SPECK_SHARES][8];
} speck_block;

typedef struct {
  _Alignas(4) uint8_t share[SPECK_SHARES][16];
} speck_key;

// Serves both directions. Its layout is the variant's own.
typedef struct {
  uint32_t words[27 * SPECK_SHARES];
} speck_schedule;

void speck_expand(speck_schedule *schedule, const speck_key *key);

// `out` may be the same block as `in`.
void speck_encrypt(speck_block *out, const speck_block *in, const speck_schedule *schedule);
void speck_decrypt(speck_block *out, const speck_block *in, const speck_schedule *schedule);

// The modes take plain text and a masked key, and refresh that themselves.
DECLARE_CTR(speck, speck_block, 8);
DECLARE_CMAC(speck, speck_block, 8);

#endif
