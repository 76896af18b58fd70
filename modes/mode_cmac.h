// CMAC (NIST SP 800-38B) for a block cipher, as aes_cmac, aes256_cmac_init and so on. Read
// mode_context.h first.
//
// A tag is one block, and you may send only its first 8 bytes or more. With a 64-bit block, change
// the key within 2^21 blocks.
//
// To check a tag, use `verify` and never `final`: a masked variant then opens nothing but the
// verdict. That is 0, or -1 if the tag is wrong, shorter than 8 bytes or longer than a block.
// Accept only 0, and take `tag_length` from your protocol, not from the message.
#ifndef TESSERA_MODE_CMAC_H
#define TESSERA_MODE_CMAC_H

#include "mode_context.h"

#define DECLARE_CMAC(name, block_type, block_bytes)                                               \
  typedef MODE_CONTEXT(block_type, name##_key, name##_schedule) name##_cmac_context;              \
                                                                                                  \
  void name##_cmac_init(name##_cmac_context *context, name##_key *key);                           \
  void name##_cmac_update(name##_cmac_context *context, const uint8_t *in, size_t length);        \
  /* Either of these ends it. */                                                                  \
  void name##_cmac_final(name##_cmac_context *context, uint8_t tag[block_bytes]);                 \
  MUST_BE_CHECKED int name##_cmac_verify(name##_cmac_context *context, const uint8_t *tag,        \
                                         size_t tag_length);                                      \
                                                                                                  \
  /* The same for a message in one piece */                                                       \
  void name##_cmac(uint8_t tag[block_bytes], const uint8_t *in, size_t length, name##_key *key);  \
  MUST_BE_CHECKED int name##_cmac_check(const uint8_t *tag, size_t tag_length, const uint8_t *in, \
                                        size_t length, name##_key *key)

#endif
