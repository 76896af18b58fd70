// Pi on the core, for words of WIDTH bits: unrolled, with each round constant transformed already.
#include "transform.h"
#include "wipe.h"

INLINE chunk_t load(const stored_t *from) {
  return (chunk_t){{from[0], from[1], from[2], from[3]}};
}

INLINE void store(stored_t *to, chunk_t chunk) {
  UNROLLED for (int i = 0; i < 4; i++) to[i] = chunk.word[i];
}

INLINE chunk_t star(chunk_t x, chunk_t y) {
  const chunk_t mu = transform(MU, x), nu = transform(NU, y);
  chunk_t z;
  UNROLLED for (int i = 0; i < 4; i++) z.word[i] = mu.word[i] + nu.word[i];
  return z;
}

// On 32-bit words it needs no stack.
#if WIDTH != 32
WIPED(NAMED(pi_star), star_body);
#define STAR static WIPED_BODY void star_body
#else
#define STAR WIPES_REGISTERS void NAMED(pi_star)
#endif

STAR(stored_t z[4], const stored_t x[4], const stored_t y[4]) { store(z, star(load(x), load(y))); }

WIPED(NAMED(pi_permute), permute_body);
static WIPED_BODY void permute_body(stored_t out[16], const stored_t in[16]) {
  chunk_t state[4];
  UNROLLED for (int k = 0; k < 4; k++) state[k] = load(in + 4 * k);
  UNROLLED for (int pass = 0; pass < PASSES; pass += 2) {
    chunk_t t = round_constant(pass);
    UNROLLED for (int k = 0; k < 4; k++) t = state[k] = star(t, state[k]);
    t = round_constant(pass + 1);
    UNROLLED for (int k = 3; k >= 0; k--) t = state[k] = star(state[k], t);
  }
  UNROLLED for (int k = 0; k < 4; k++) store(out + 4 * k, state[k]);
}
