// CTR (NIST SP 800-38A) for a block cipher, as aes_ctr, aes256_ctr_init and so on. Read
// mode_context.h first.
//
// `counter` is the first counter block. The whole block counts, as a big-endian number. Never use a
// counter block twice with one key. The same calls encrypt and decrypt, and they authenticate
// nothing: add a CMAC of the counter and the ciphertext, with another key.
//
// They return 0. Only a redundant bitsliced variant returns -1, when it has detected a fault: the
// context is then wiped, and the output is incomplete.
#ifndef TESSERA_MODE_CTR_H
#define TESSERA_MODE_CTR_H

#include "mode_context.h"

#define DECLARE_CTR(name, stream_type, block_bytes)                                   \
  typedef MODE_CONTEXT(stream_type, name##_key, name##_schedule) name##_ctr_context;  \
                                                                                      \
  int name##_ctr_init(name##_ctr_context *context, name##_key *key,                   \
                      const uint8_t counter[block_bytes]);                            \
  int name##_ctr_update(name##_ctr_context *context, uint8_t *out, const uint8_t *in, \
                        size_t length);                                               \
  void name##_ctr_final(name##_ctr_context *context);                                 \
                                                                                      \
  /* All three at once */                                                             \
  int name##_ctr(uint8_t *out, const uint8_t *in, size_t length,                      \
                 const uint8_t counter[block_bytes], name##_key *key)

#endif
