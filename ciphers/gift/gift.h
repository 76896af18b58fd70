// GIFT-128 in GIFT-COFB's bit order, and GIFT-COFB (Banik et al., "GIFT-COFB v1.1").
//
// Up to gift_open, every buffer is GIFT_SHARES Boolean shares, one after the other, each in the
// specification's byte order. firmware.mk defines GIFT_SHARES: 1 for plain and 2 for the masked
// variants. Lengths and the verdict on a tag are public. All else is secret, and masked variants
// never open it. Give every call fresh shares.
#ifndef TESSERA_GIFT_H
#define TESSERA_GIFT_H

#include <stddef.h>
#include <stdint.h>

#include "mode_aead.h"
#include "mode_cmac.h"
#include "mode_ctr.h"

typedef struct {
  _Alignas(4) uint8_t share[GIFT_SHARES][16];
} gift_block, gift_key, gift_nonce, gift_tag;

// Serves both directions. Its layout is private.
typedef struct {
  uint32_t words[GIFT_SHARES][43];
} gift_schedule;

void gift_expand(gift_schedule *schedule, const gift_key *key);

// `out` may be the same block as `in`.
void gift_encrypt(gift_block *out, const gift_block *in, const gift_schedule *schedule);
void gift_decrypt(gift_block *out, const gift_block *in, const gift_schedule *schedule);

// A length counts the bytes of one share. Texts and associated data may have any length and
// alignment, and the two texts may be the same buffer. Never seal twice with one key and nonce.
void gift_seal(uint8_t *ciphertext, gift_tag *tag, const uint8_t *message, size_t length,
               const uint8_t *data, size_t data_length, const gift_nonce *nonce,
               const gift_key *key);

// Returns 0, or -1 if the tag is wrong. Every share of `message` is then all zeros.
int gift_open(uint8_t *message, const gift_tag *tag, const uint8_t *ciphertext, size_t length,
              const uint8_t *data, size_t data_length, const gift_nonce *nonce,
              const gift_key *key);

// The modes take plain text and a masked key, and refresh that themselves.
DECLARE_CTR(gift, gift_block, 16);
DECLARE_CMAC(gift, gift_block, 16);
DECLARE_AEAD(gift, gift_schedule);

#endif
