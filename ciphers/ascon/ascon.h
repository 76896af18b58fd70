// The Ascon permutation, Ascon-AEAD128, Ascon-Hash256 and Ascon-XOF128 (NIST SP 800-232).
//
// Every argument of the first three functions is ASCON_SHARES Boolean shares, one after the other.
// firmware.mk defines ASCON_SHARES: 1 for plain and 2 for the masked variants. Only lengths and the
// result of ascon_open are public, and masked variants open nothing else. Give every call fresh
// shares.
#ifndef TESSERA_ASCON_H
#define TESSERA_ASCON_H

#include <stddef.h>
#include <stdint.h>

#include "mode_aead.h"

// The standard's five 64-bit words, bit-interleaved in every variant: bit i of `even` is bit 2i of
// the word, and bit i of `odd` is bit 2i + 1.
typedef struct {
  struct {
    uint32_t even, odd;
  } share[ASCON_SHARES][5];
} ascon_state;

// Each share is in the standard's byte order.
typedef struct {
  _Alignas(4) uint8_t share[ASCON_SHARES][16];
} ascon_key, ascon_nonce, ascon_tag;

// Twelve rounds. `out` may be the same state as `in`.
void ascon_permute(ascon_state *out, const ascon_state *in);

// A text or the associated data has any length and alignment, and occupies ASCON_SHARES times its
// length. It is fastest when every share starts on a word.
//
// The output text may be the input text, but must not overlap it otherwise. Never seal twice with
// one key and nonce.
void ascon_seal(uint8_t *ciphertext, ascon_tag *tag, const uint8_t *message, size_t length,
                const uint8_t *data, size_t data_length, const ascon_nonce *nonce,
                const ascon_key *key);

// Returns 0, or -1 if the tag is wrong; every share of `message` is then zero. Until the call
// returns, `message` holds unverified text.
int ascon_open(uint8_t *message, const ascon_tag *tag, const uint8_t *ciphertext, size_t length,
               const uint8_t *data, size_t data_length, const ascon_nonce *nonce,
               const ascon_key *key);

// The same in pieces, on plain text with a masked key that it refreshes itself
DECLARE_AEAD(ascon, ascon_state);

// Hashing takes plain bytes, so no variant hides them. mode_context.h has the rules for contexts.
typedef MODE_CONTEXT(ascon_tag, ascon_key, ascon_state) ascon_hash_context;
typedef MODE_CONTEXT(ascon_tag, ascon_key, ascon_state) ascon_xof_context;

void ascon_hash_init(ascon_hash_context *context);
void ascon_hash_update(ascon_hash_context *context, const uint8_t *in, size_t length);
void ascon_hash_final(ascon_hash_context *context, uint8_t digest[32]);
void ascon_hash(uint8_t digest[32], const uint8_t *in, size_t length);

// The output may be squeezed in pieces too. An update after that is a trap.
void ascon_xof_init(ascon_xof_context *context);
void ascon_xof_update(ascon_xof_context *context, const uint8_t *in, size_t length);
void ascon_xof_squeeze(ascon_xof_context *context, uint8_t *out, size_t length);
void ascon_xof_final(ascon_xof_context *context);
void ascon_xof(uint8_t *out, size_t out_length, const uint8_t *in, size_t length);

#endif
