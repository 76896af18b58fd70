// Authenticated encryption in pieces, as ascon_seal_init, gift_open_update and so on. Read
// mode_context.h first. Never seal twice with one key and nonce.
//
// Opening hands out no text along the way. open_init takes the buffer for the whole text, and the
// context fills it: it is not yours until open_final has returned 0. If the tag is wrong, or the
// pieces were more than `capacity` bytes, that returns -1 and zeroes what was written. A piece may
// already lie where its text will go.
#ifndef TESSERA_MODE_AEAD_H
#define TESSERA_MODE_AEAD_H

#include "mode_context.h"

#define DECLARE_AEAD(name, schedule_type)                                                      \
  typedef MODE_CONTEXT(name##_tag, name##_key, schedule_type) name##_sealer;                   \
  typedef MODE_CONTEXT(name##_tag, name##_key, schedule_type) name##_opener;                   \
                                                                                               \
  void name##_seal_init(name##_sealer *context, name##_key *key, const uint8_t nonce[16],      \
                        const uint8_t *data, size_t data_length);                              \
  void name##_seal_update(name##_sealer *context, uint8_t *ciphertext, const uint8_t *message, \
                          size_t length);                                                      \
  void name##_seal_final(name##_sealer *context, uint8_t tag[16]);                             \
                                                                                               \
  void name##_open_init(name##_opener *context, name##_key *key, const uint8_t nonce[16],      \
                        const uint8_t *data, size_t data_length, uint8_t *message,             \
                        size_t capacity);                                                      \
  void name##_open_update(name##_opener *context, const uint8_t *ciphertext, size_t length);   \
  MUST_BE_CHECKED int name##_open_final(name##_opener *context, const uint8_t tag[16]);        \
                                                                                               \
  /* The same for a text in one piece */                                                       \
  void name##_seal_bytes(uint8_t *ciphertext, uint8_t tag[16], const uint8_t *message,         \
                         size_t length, const uint8_t *data, size_t data_length,               \
                         const uint8_t nonce[16], name##_key *key);                            \
  MUST_BE_CHECKED int name##_open_bytes(                                                       \
      uint8_t *message, const uint8_t tag[16], const uint8_t *ciphertext, size_t length,       \
      const uint8_t *data, size_t data_length, const uint8_t nonce[16], name##_key *key)

#endif
