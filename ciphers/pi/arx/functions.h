// Pi on the ARX element, for words of WIDTH bits. pi.arx explains the data memory.
#include "arx_call.h"
#include "transform.h"

LEAVE_SAVED_REGISTERS_ALONE;

enum { STATE = 0, ADDENDS = 16, STARTS = 24, MASKS = 48, T = 64, M = 72, KEPT = 80 };
enum { LANES = 64 / WIDTH, GROUPS = 4 / LANES };

#define LANE_MASK (UINT64_MAX >> (64 - WIDTH))
#define EVERY_LANE (UINT64_MAX / LANE_MASK)

ARX_LOADER(NAMED(pi_star), NAMED(pi_arx_star))
ARX_LOADER(NAMED(pi_permute), NAMED(pi_arx_permute))

INLINE void write_first_lane(int word, word_t value) {
  ARX_HALF(word, 0) = value;
  if (WIDTH == 64) ARX_HALF(word, 1) = (uint64_t)value >> 32;
}

INLINE word_t read_first_lane(int word) { return WIDTH == 64 ? arx_read(word) : ARX_HALF(word, 0); }

// `halves` is 1 where only the first lane was used.
INLINE void wipe(int state_words, int halves) {
  arx_wipe(STATE, state_words, halves);
  arx_wipe(T, 6, halves);
  arx_wipe(M, 8, halves);
}

WIPES_REGISTERS void NAMED(pi_star)(stored_t z[4], const stored_t x[4], const stored_t y[4]) {
  UNROLLED for (int i = 0; i < 4; i++) {
    const word_t left = x[i], right = y[i];
    write_first_lane(STATE + i, left);
    write_first_lane(STATE + 4 + i, right);
  }
  UNROLLED for (int i = 0; i < 8; i++) write_first_lane(ADDENDS + i, constant(term(i / 4, i % 4)));
  arx_call(&NAMED(pi_arx_star));
  chunk_t result;
  UNROLLED for (int i = 0; i < 4; i++) result.word[i] = read_first_lane(STATE + i);
  UNROLLED for (int i = 0; i < 4; i++) z[i] = result.word[i];
  wipe(8, WIDTH == 64 ? 2 : 1);
}

INLINE void write_constants(void) {
  UNROLLED for (int i = 0; i < 8; i++) {
    arx_write(ADDENDS + i, constant(term(i / 4, i % 4)) * EVERY_LANE);
  }
  UNROLLED for (int pass = 0; pass < PASSES; pass++) {
    const chunk_t start = transform(pass % 2 ? NU : MU, round_constant(pass));
    UNROLLED for (int i = 0; i < 4; i++) {
      arx_write(STARTS + 4 * pass + i, (start.word[i] & LANE_MASK) << pass % 2 * (64 - WIDTH));
    }
  }
  if (LANES > 1) {
    arx_write(MASKS, ~(LANE_MASK << (64 - WIDTH)));
    arx_write(MASKS + 1, ~LANE_MASK);
  }
}

INLINE void write_state(const stored_t *in) {
  if (LANES == 1) {
    arx_put(STATE, in, 16);
    return;
  }
  UNROLLED for (int i = 0; i < 4 * GROUPS; i++) {
    uint32_t low = in[i], high = in[8 + i];
    if (WIDTH == 16) {
      __asm__("pack %0, %1, %2" : "=r"(low) : "r"(low), "r"(in[4 + i]));
      __asm__("pack %0, %1, %2" : "=r"(high) : "r"(high), "r"(in[12 + i]));
    }
    ARX_HALF(STATE + i, 0) = low;
    ARX_HALF(STATE + i, 1) = high;
  }
}

INLINE void read_state(stored_t *out) {
  if (LANES == 1) {
    arx_get(out, STATE, 16);
    return;
  }
  UNROLLED for (int i = 0; i < 4 * GROUPS; i++) {
    const uint32_t low = ARX_HALF(STATE + i, 0), high = ARX_HALF(STATE + i, 1);
    out[i] = low;
    out[8 + i] = high;
    if (WIDTH == 16) {
      out[4 + i] = low >> 16;
      out[12 + i] = high >> 16;
      __asm__ volatile("" ::: "memory");  // loading further ahead would spill words to the stack
    }
  }
}

WIPES_REGISTERS void NAMED(pi_permute)(stored_t out[16], const stored_t in[16]) {
  write_state(in);
  write_constants();
  arx_call(&NAMED(pi_arx_permute));
  read_state(out);
  wipe(4 * GROUPS, 2);
  if (GROUPS > 1) arx_wipe(KEPT, 4 * GROUPS, 2);
}
