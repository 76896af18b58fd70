// Pi's constants, and mu and nu on words of WIDTH bits. The compiler folds all that is constant.
#ifndef TESSERA_PI_TRANSFORM_H
#define TESSERA_PI_TRANSFORM_H

#include "pi.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

// A 16-bit word travels in a register whose upper half means nothing.
#if WIDTH == 16
typedef uint16_t stored_t;
typedef uint32_t word_t;
#define NAMED(name) name##16
#define ROTATIONS 1, 4, 9, 11, 2, 5, 7, 13
#elif WIDTH == 32
typedef uint32_t stored_t, word_t;
#define NAMED(name) name##32
#define ROTATIONS 5, 11, 17, 23, 3, 10, 19, 29
#else
typedef uint64_t stored_t, word_t;
#define NAMED(name) name##64
#define ROTATIONS 7, 19, 31, 53, 11, 23, 37, 59
#endif

enum { MU, NU, PASSES = 6 };

typedef struct {
  word_t word[4];
} chunk_t;

// Word `index` of the stream of the bytes that have four ones
INLINE word_t constant(int index) {
  static const uint8_t balanced[70] = {
      0xf0, 0xe8, 0xe4, 0xe2, 0xe1, 0xd8, 0xd4, 0xd2, 0xd1, 0xcc, 0xca, 0xc9, 0xc6, 0xc5,
      0xc3, 0xb8, 0xb4, 0xb2, 0xb1, 0xac, 0xaa, 0xa9, 0xa6, 0xa5, 0xa3, 0x9c, 0x9a, 0x99,
      0x96, 0x95, 0x93, 0x8e, 0x8d, 0x8b, 0x87, 0x78, 0x74, 0x72, 0x71, 0x6c, 0x6a, 0x69,
      0x66, 0x65, 0x63, 0x5c, 0x5a, 0x59, 0x56, 0x55, 0x53, 0x4e, 0x4d, 0x4b, 0x47, 0x3c,
      0x3a, 0x39, 0x36, 0x35, 0x33, 0x2e, 0x2d, 0x2b, 0x27, 0x1e, 0x1d, 0x1b, 0x17, 0x0f,
  };
  word_t word = 0;
  UNROLLED for (int i = 0; i < WIDTH / 8; i++) {
    word = word << 8 | balanced[(WIDTH / 8 * index + i) % sizeof balanced];
  }
  return word;
}

// GCC 12 does not use Zbkb by itself.
INLINE word_t rotate_left(word_t x, int distance) {
  if (WIDTH == 64 || __builtin_constant_p(x)) {
    return (stored_t)x << distance | (stored_t)x >> (WIDTH - distance);
  }
  if (WIDTH == 16) __asm__("pack %0, %1, %1" : "=r"(x) : "r"(x));
  __asm__("rori %0, %1, %2" : "=r"(x) : "r"(x), "i"(32 - distance));
  return x;
}

// In the order of the star's result, nu is mu with the halves of its constants and rotations
// swapped.
INLINE int term(int side, int i) { return 4 * side + (i ^ 2 * side); }

// Returns mu or nu, with word i the one that goes into word i of the star's result.
INLINE chunk_t transform(int side, chunk_t chunk) {
  static const uint8_t rotations[] = {ROTATIONS};
  const word_t *x = chunk.word, low = x[0] + x[1], high = x[2] + x[3];
  word_t t[4] = {low + x[2], low + x[3], high + x[0], high + x[1]};
  UNROLLED for (int i = 0; i < 4; i++) {
    t[i] = rotate_left(t[i] + constant(term(side, i)), rotations[term(side, i)]);
  }
  const word_t u = t[0] ^ t[1], v = t[2] ^ t[3];
  return (chunk_t){{u ^ t[2], v ^ t[1], v ^ t[0], u ^ t[3]}};
}

INLINE chunk_t round_constant(int pass) {
  chunk_t chunk;
  UNROLLED for (int i = 0; i < 4; i++) chunk.word[i] = constant(8 + 4 * pass + i);
  return chunk;
}

#endif
