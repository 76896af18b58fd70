// The macros of keys.h as functions. With one share, the second share of an import is zero.
#include "keys.h"

typedef struct {
  _Alignas(4) uint8_t share[KEYS_SHARES][16];
} any_key;

void keys_import(any_key *key, const uint8_t *bytes) { key_import(key, bytes); }

void keys_import_shares(any_key *key, const any_key *given) {
  static const uint8_t zero[16];
  key_import_shares(key, given->share[0], KEYS_SHARES > 1 ? given->share[KEYS_SHARES - 1] : zero);
}

void keys_refresh(any_key *key) { key_refresh(key); }

void keys_export(uint8_t *bytes, const any_key *key) { key_export(bytes, key); }

void keys_wipe(any_key *key) { key_wipe(key); }
