// Makes, refreshes and wipes shares.
//
// These take a pointer to a key, block, nonce or tag of any cipher and variant, and find its size
// and its number of shares from its type. Bytes are in the standard's order, and need no alignment.
#ifndef TESSERA_KEYS_H
#define TESSERA_KEYS_H

#include <stddef.h>
#include <stdint.h>

// Gives plain bytes a fresh mask. They leak as they pass through the core, so do this only where
// nobody measures, and then wipe them.
#define key_import(key, bytes) tessera_import(KEY_PARTS(key), bytes, NULL)

// Takes the XOR of two shares, and gives it a fresh mask. A masked variant never opens it. Store a
// key in this form.
#define key_import_shares(key, one, other) tessera_import(KEY_PARTS(key), one, other)

// Gives it a fresh mask. The modes do so themselves; do it before each call of any other function.
#define key_refresh(key) tessera_refresh(KEY_PARTS(key))

// Opens it, as you may a block of ciphertext.
#define key_export(bytes, key) tessera_export(KEY_PARTS(key), bytes)

// Zeroes any object, such as a key, a schedule or a context. The compiler cannot drop that.
#define key_wipe(object) tessera_wipe(object, sizeof *(object))

#define KEY_PARTS(key) \
  (key)->share, sizeof(key)->share[0], sizeof(key)->share / sizeof(key)->share[0]

// `shares` has `count` shares of `size` bytes, which are whole words and at least one.
void tessera_import(void *shares, size_t size, size_t count, const void *one, const void *other);
void tessera_refresh(void *shares, size_t size, size_t count);
void tessera_export(const void *shares, size_t size, size_t count, void *bytes);
void tessera_wipe(void *object, size_t size);

#endif
