// Any split into pieces gives what one call gives, and a context keeps its promises. The test
// defines HEADER, and BLOCK_MODES or AEAD as a cipher's name. It exits with the number of a failing
// line.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include HEADER
#include "keys.h"

#define JOIN(name, rest) name##rest
#define NAME(name, rest) JOIN(name, rest)
#define CHECK(condition) \
  if (!(condition)) exit(__LINE__)

enum { LONGEST = 1200, UNTOUCHED = 0x5a5a5a5a };
static _Alignas(4) uint8_t message[LONGEST + 4], whole[LONGEST], pieces[LONGEST + 4], start[32];
static unsigned seed = 1;

static size_t below(size_t limit) { return rand_r(&seed) / 16 % limit; }

// Empty, short, whole blocks, or all the rest
static size_t piece(size_t left) {
  const size_t sizes[] = {0, below(20), below(70), 16 * below(5), 8 * below(9), left};
  const size_t size = sizes[below(left > 300 ? 6 : 5)];
  return size < left ? size : left;
}

#define EACH_PIECE(length) \
  for (size_t at = 0, size; size = piece(length - at), at < length; at += size)

static bool is_zero(const void *object, size_t size) {
  for (const uint8_t *byte = object; size--; byte++) {
    if (*byte) return false;
  }
  return true;
}

// A context of ones, and a word after it
#define CONTEXT(type)            \
  struct {                       \
    type context;                \
    volatile uint32_t neighbour; \
  } it;                          \
  memset(&it, 255, sizeof it);   \
  it.neighbour = UNTOUCHED
#define CHECK_WIPED() CHECK(is_zero(&it.context, sizeof it.context) && it.neighbour == UNTOUCHED)

#ifdef BLOCK_MODES
#define OWN(rest) NAME(BLOCK_MODES, rest)
static OWN(_key) key;

static void ctr(const uint8_t *in, size_t length, uint8_t *out) {
  CONTEXT(OWN(_ctr_context));
  CHECK(OWN(_ctr)(whole, in, length, start, &key) == 0);
  const OWN(_key) before = key;
  OWN(_ctr_init)(&it.context, &key, start);
  const bool masked = sizeof key > sizeof key.share[0];
  CHECK(masked == (memcmp(&before, &key, sizeof key) != 0));
  if (below(2)) in = memcpy(out, in, length);
  OWN(_key) used = key;
  size_t since = 0;
  EACH_PIECE(length) {
    CHECK(OWN(_ctr_update)(&it.context, out + at, in + at, size) == 0);
    if (masked && size && (at == 0 || at - since > 1024 + 16) && CMAC) {
      CHECK(memcmp(&used, &it.context.key, sizeof key) != 0);
      used = it.context.key, since = at;
    }
  }
  OWN(_ctr_final)(&it.context);
  CHECK(memcmp(out, whole, length) == 0);
  CHECK_WIPED();
}

static void check(const uint8_t *in, size_t length, uint8_t *out) {
  ctr(in, length, out);
#if CMAC
  CONTEXT(OWN(_cmac_context));
  const size_t block = sizeof it.context.stream.share[0];
  OWN(_cmac)(whole, in, length, &key);
  OWN(_cmac_init)(&it.context, &key);
  EACH_PIECE(length) OWN(_cmac_update)(&it.context, in + at, size);
  if (below(2)) {
    OWN(_cmac_final)(&it.context, out);
    CHECK(memcmp(out, whole, block) == 0);
  } else {
    const size_t forged = below(2), size = 8 + below(block - 7);
    whole[below(size)] ^= forged << below(8);
    CHECK(OWN(_cmac_verify)(&it.context, whole, size) == -(int)forged);
  }
  CHECK_WIPED();
#endif
}
#endif

#ifdef AEAD
#define OWN(rest) NAME(AEAD, rest)
static OWN(_key) key;

static void seal(const uint8_t *in, size_t length, uint8_t *out, size_t data, uint8_t *tag) {
  CONTEXT(OWN(_sealer));
  uint8_t other_tag[16];
  OWN(_seal_bytes)(whole, tag, in, length, message + 1, data, start, &key);
  OWN(_seal_init)(&it.context, &key, start, message + 1, data);
  if (below(2)) in = memcpy(out, in, length);
  EACH_PIECE(length) OWN(_seal_update)(&it.context, out + at, in + at, size);
  OWN(_seal_final)(&it.context, other_tag);
  CHECK(memcmp(out, whole, length) == 0 && memcmp(tag, other_tag, 16) == 0);
  CHECK_WIPED();
}

static void check(const uint8_t *in, size_t length, uint8_t *out) {
  enum { SOUND, FORGED, TOO_LONG } kind = below(3);
  const size_t data = below(3) * below(24);
  uint8_t tag[16];
  seal(in, length, out, data, tag);

  CONTEXT(OWN(_opener));
  const uint8_t *sealed = below(2) ? whole : out;
  tag[below(16)] ^= (kind == FORGED) << below(8);
  out[length] = 7;
  OWN(_open_init)(&it.context, &key, start, message + 1, data, out, length);
  EACH_PIECE(length) OWN(_open_update)(&it.context, sealed + at, size);
  if (kind == TOO_LONG) OWN(_open_update)(&it.context, whole, 1);
  CHECK(OWN(_open_final)(&it.context, tag) == (kind == SOUND ? 0 : -1));
  CHECK(kind == SOUND ? memcmp(out, in, length) == 0 : is_zero(out, length));
  CHECK(out[length] == 7);
  CHECK_WIPED();
}
#endif

#ifdef HASHES
static ascon_key key;

static void hash(const uint8_t *in, size_t length, uint8_t *out) {
  CONTEXT(ascon_hash_context);
  ascon_hash(whole, in, length);
  ascon_hash_init(&it.context);
  EACH_PIECE(length) ascon_hash_update(&it.context, in + at, size);
  ascon_hash_final(&it.context, out);
  CHECK(memcmp(out, whole, 32) == 0);
  CHECK_WIPED();
}

static void check(const uint8_t *in, size_t length, uint8_t *out) {
  hash(in, length %= 100, out);
  CONTEXT(ascon_xof_context);
  const size_t wanted = below(50);
  ascon_xof(whole, wanted, in, length);
  ascon_xof_init(&it.context);
  EACH_PIECE(length) ascon_xof_update(&it.context, in + at, size);
  EACH_PIECE(wanted) ascon_xof_squeeze(&it.context, out + at, size);
  ascon_xof_final(&it.context);
  CHECK(memcmp(out, whole, wanted) == 0);
  CHECK_WIPED();
}
#endif

int main(void) {
  for (size_t i = 0; i < sizeof message; i++) message[i] = below(256);
  key_import_shares(&key, message, message + 33);
  for (int trial = 0; trial < TRIALS; trial++) {
    // The counter soon carries through some of its bytes.
    memset(start, 255, sizeof start);
    start[below(20)] = 9, start[7] -= below(3), start[15] -= below(3);
    const size_t skew = below(2) * below(4);
    check(message + skew, trial ? below(trial % 2 ? 40 : 130) : LONGEST - 1,
          pieces + below(2) * skew);
  }
  return 0;
}
