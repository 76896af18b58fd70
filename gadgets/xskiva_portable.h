// The Xskiva instructions in C for any processor: portable_subrot() equals xskiva_subrot(), and so
// on. Define XSKIVA_WIDTH as 32 or 64 to choose the word; it is the size of a pointer otherwise.
//
// `imm` must be an immediate that the instruction accepts. When it is a constant, the masks and
// loops fold away. These functions give the values only: they may combine the shares of a word.
#ifndef TESSERA_XSKIVA_PORTABLE_H
#define TESSERA_XSKIVA_PORTABLE_H

#include <stdint.h>

#ifndef XSKIVA_WIDTH
#define XSKIVA_WIDTH (UINTPTR_MAX > UINT32_MAX ? 64 : 32)
#endif

#if XSKIVA_WIDTH == 32
typedef uint32_t portable_word_t;
#elif XSKIVA_WIDTH == 64
typedef uint64_t portable_word_t;
#else
#error "XSKIVA_WIDTH must be 32 or 64"
#endif

#define PORTABLE static inline __attribute__((always_inline)) portable_word_t
#define PORTABLE_ONES (~(portable_word_t)0)
#define PORTABLE_HALF (XSKIVA_WIDTH / 2)

// Ones in the odd-numbered fields of n bits.
PORTABLE portable_odd(unsigned n) { return PORTABLE_ONES / (((portable_word_t)1 << n) + 1) << n; }

PORTABLE portable_select(portable_word_t mask, portable_word_t inside, portable_word_t outside) {
  return outside ^ ((inside ^ outside) & mask);
}

PORTABLE portable_rotate(portable_word_t a, unsigned n) { return a >> n | a << (XSKIVA_WIDTH - n); }

PORTABLE portable_subrot(portable_word_t a, unsigned imm) {
  const portable_word_t lowest_bits = PORTABLE_ONES / ((1u << imm) - 1);
  return portable_select(lowest_bits, a >> (imm - 1), a << 1);
}

PORTABLE portable_red(portable_word_t a, unsigned imm, unsigned high) {
  const unsigned copies = imm >= 8 ? 8 : imm >= 4 ? 4 : 2;
  const unsigned bits = XSKIVA_WIDTH / copies, field = ((imm - copies) & ~1u) + high;
  a = a >> field * bits & PORTABLE_ONES >> (XSKIVA_WIDTH - bits);
#pragma GCC unroll 3
  for (unsigned n = 1; n < copies; n *= 2) a |= a << n * bits;
  return imm & 1 ? a ^ portable_odd(bits) : a;
}

PORTABLE portable_redl(portable_word_t a, unsigned imm) { return portable_red(a, imm, 0); }
PORTABLE portable_redh(portable_word_t a, unsigned imm) { return portable_red(a, imm, 1); }

// Some copy differs from the first exactly when some copy differs from its neighbour. Rotations
// compare all the neighbours at once and leave the verdict in every field.
PORTABLE portable_ftchk(portable_word_t a, unsigned imm) {
  const unsigned inverted_input = XSKIVA_WIDTH == 32 ? 1 : 16;
  const unsigned inverted_result = XSKIVA_WIDTH == 32 ? 8 : 1;
  const unsigned copies = imm & ~(inverted_input | inverted_result), bits = XSKIVA_WIDTH / copies;
  a ^= portable_rotate(a, bits);
  if (imm & inverted_input) a = ~a;
  if (copies > 2) {
#pragma GCC unroll 3
    for (unsigned n = 1; n < copies; n *= 2) a |= portable_rotate(a, n * bits);
  }
  return imm & inverted_result ? a ^ portable_odd(bits) : a;
}

#define PORTABLE_LOGIC(n)                                            \
  PORTABLE portable_andc##n(portable_word_t a, portable_word_t b) {  \
    return (a & b) | ((a | b) & portable_odd(n));                    \
  }                                                                  \
  PORTABLE portable_xorc##n(portable_word_t a, portable_word_t b) {  \
    return a ^ b ^ portable_odd(n);                                  \
  }                                                                  \
  PORTABLE portable_xnorc##n(portable_word_t a, portable_word_t b) { \
    return a ^ b ^ ~portable_odd(n);                                 \
  }

PORTABLE_LOGIC(8)
PORTABLE_LOGIC(16)
#if XSKIVA_WIDTH == 64
PORTABLE_LOGIC(32)
#endif

// Exchanges the middle two of every four fields of n bits.
PORTABLE portable_exchange(portable_word_t a, unsigned n) {
  const portable_word_t moved = (a ^ a >> n) & portable_odd(n) & ~portable_odd(2 * n);
  return a ^ moved ^ moved << n;
}

// Sends the upper half to the odd bits and the lower half to the even bits.
PORTABLE portable_zip(portable_word_t a) {
#pragma GCC unroll 5
  for (unsigned n = PORTABLE_HALF / 2; n > 0; n /= 2) a = portable_exchange(a, n);
  return a;
}

PORTABLE portable_unzip(portable_word_t a) {
#pragma GCC unroll 5
  for (unsigned n = 1; n < PORTABLE_HALF; n *= 2) a = portable_exchange(a, n);
  return a;
}

PORTABLE portable_tr2l(portable_word_t a, portable_word_t b) {
  return portable_zip(a << PORTABLE_HALF | (b & ~portable_odd(PORTABLE_HALF)));
}

PORTABLE portable_tr2h(portable_word_t a, portable_word_t b) {
  return portable_tr2l(a >> PORTABLE_HALF, b >> PORTABLE_HALF);
}

PORTABLE portable_invtr2l(portable_word_t a, portable_word_t b) {
  return portable_unzip(portable_select(portable_odd(1), a << 1, b));
}

PORTABLE portable_invtr2h(portable_word_t a, portable_word_t b) {
  return portable_unzip(portable_select(portable_odd(1), a, b >> 1));
}

#undef PORTABLE
#undef PORTABLE_ONES
#undef PORTABLE_HALF
#undef PORTABLE_LOGIC

#endif
