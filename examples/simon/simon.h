// Simon-64/128. A key or block is SIMON_SHARES Boolean shares, one after the other, all secret.
#ifndef SIMON_H
#define SIMON_H

#include <stdint.h>

#define SIMON_ROUNDS 44

typedef struct {
  uint32_t share[SIMON_SHARES][2];  // y, then x
} simon_block;

typedef struct {
  uint32_t share[SIMON_SHARES][4];
} simon_key;

typedef struct {
  uint32_t share[SIMON_SHARES][SIMON_ROUNDS];
} simon_schedule;

void simon_expand(simon_schedule *schedule, const simon_key *key);
void simon_encrypt(simon_block *out, const simon_block *in, const simon_schedule *schedule);
void simon_decrypt(simon_block *out, const simon_block *in, const simon_schedule *schedule);

#endif
