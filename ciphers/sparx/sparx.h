// Sparx-64/128, on little-endian 16-bit words.
//
// A key or block is SPARX_SHARES Boolean shares, one after the other: 1 for plain and 2 for the
// masked variants. Keys, blocks and schedules are secret. Give every call fresh shares.
#ifndef TESSERA_SPARX_H
#define TESSERA_SPARX_H

#include <stdint.h>

#include "mode_cmac.h"
#include "mode_ctr.h"

typedef struct {
  _Alignas(4) uint8_t share[SPARX_SHARES][8];
} sparx_block;

typedef struct {
  _Alignas(4) uint8_t share[SPARX_SHARES][16];
} sparx_key;

// Serves both directions. Its layout is private.
typedef struct {
  uint32_t share[SPARX_SHARES][50];
} sparx_schedule;

void sparx_expand(sparx_schedule *schedule, const sparx_key *key);

// `out` may be the same block as `in`.
void sparx_encrypt(sparx_block *out, const sparx_block *in, const sparx_schedule *schedule);
void sparx_decrypt(sparx_block *out, const sparx_block *in, const sparx_schedule *schedule);

// The modes take plain text and a masked key, and refresh that themselves.
DECLARE_CTR(sparx, sparx_block, 8);
DECLARE_CMAC(sparx, sparx_block, 8);

#endif
