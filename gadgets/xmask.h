// C intrinsics for the Xmask instructions: mask.b.and is mask_b_and(), and so on.
//
// The compiler chooses how shares move between them, and may put one after the other on a bus.
// `make repair` turns such code into assembly that does not.
#ifndef TESSERA_XMASK_H
#define TESSERA_XMASK_H

#include <stdint.h>

__asm__(".include \"xmask.inc\"");

// Boolean shares mean share0 ^ share1; arithmetic shares mean share0 - share1.
typedef struct {
  uint32_t share0, share1;
} masked_t;

// GCC cannot be asked for an even-odd pair, so the operands are pinned. Every instruction is
// volatile because two executions with the same operands give different shares.
#define XMASK_PAIR(name, even, odd, value)                  \
  register uint32_t name##0 __asm__(even) = (value).share0; \
  register uint32_t name##1 __asm__(odd) = (value).share1

#define XMASK_MASK(name, mnemonic)                                          \
  static inline masked_t name(uint32_t value) {                             \
    register uint32_t z0 __asm__("a4"), z1 __asm__("a5");                   \
    __asm__ volatile(mnemonic " a4, %2" : "=r"(z0), "=r"(z1) : "r"(value)); \
    return (masked_t){z0, z1};                                              \
  }

#define XMASK_UNMASK(name, mnemonic)                                       \
  static inline uint32_t name(masked_t x) {                                \
    XMASK_PAIR(x, "a4", "a5", x);                                          \
    uint32_t value;                                                        \
    __asm__ volatile(mnemonic " %0, a4" : "=r"(value) : "r"(x0), "r"(x1)); \
    return value;                                                          \
  }

#define XMASK_UNARY(name, mnemonic)                            \
  static inline masked_t name(masked_t x) {                    \
    XMASK_PAIR(x, "a4", "a5", x);                              \
    __asm__ volatile(mnemonic " a4, a4" : "+r"(x0), "+r"(x1)); \
    return (masked_t){x0, x1};                                 \
  }

#define XMASK_BINARY(name, mnemonic)                                                  \
  static inline masked_t name(masked_t x, masked_t y) {                               \
    XMASK_PAIR(x, "a4", "a5", x);                                                     \
    XMASK_PAIR(y, "a6", "a7", y);                                                     \
    __asm__ volatile(mnemonic " a4, a4, a6" : "+r"(x0), "+r"(x1) : "r"(y0), "r"(y1)); \
    return (masked_t){x0, x1};                                                        \
  }

#define XMASK_SHIFT(mnemonic, value, distance)                                               \
  __extension__({                                                                            \
    const masked_t shifted_ = (value);                                                       \
    XMASK_PAIR(share_, "a4", "a5", shifted_);                                                \
    __asm__ volatile(mnemonic " a4, a4, %2" : "+r"(share_0), "+r"(share_1) : "n"(distance)); \
    (masked_t){share_0, share_1};                                                            \
  })

#define XMASK_TERNARY(mnemonic, first, second, number)   \
  __extension__({                                        \
    const masked_t first_ = (first), second_ = (second); \
    XMASK_PAIR(x_, "a4", "a5", first_);                  \
    XMASK_PAIR(y_, "a6", "a7", second_);                 \
    __asm__ volatile(mnemonic " a4, a4, a6, %4"          \
                     : "+r"(x_0), "+r"(x_1)              \
                     : "r"(y_0), "r"(y_1), "n"(number)); \
    (masked_t){x_0, x_1};                                \
  })

XMASK_MASK(mask_b_mask, "mask.b.mask")
XMASK_MASK(mask_a_mask, "mask.a.mask")
XMASK_UNMASK(mask_b_unmask, "mask.b.unmask")
XMASK_UNMASK(mask_a_unmask, "mask.a.unmask")
XMASK_UNARY(mask_b2a, "mask.b2a")
XMASK_UNARY(mask_a2b, "mask.a2b")
XMASK_UNARY(mask_b_remask, "mask.b.remask")
XMASK_UNARY(mask_a_remask, "mask.a.remask")
XMASK_UNARY(mask_b_not, "mask.b.not")
XMASK_UNARY(mask_f_sqr, "mask.f.sqr")
XMASK_BINARY(mask_b_and, "mask.b.and")
XMASK_BINARY(mask_b_ior, "mask.b.ior")
XMASK_BINARY(mask_b_xor, "mask.b.xor")
XMASK_BINARY(mask_b_add, "mask.b.add")
XMASK_BINARY(mask_b_sub, "mask.b.sub")
XMASK_BINARY(mask_a_add, "mask.a.add")
XMASK_BINARY(mask_a_sub, "mask.a.sub")
XMASK_BINARY(mask_f_mul, "mask.f.mul")
XMASK_BINARY(xmask_affine_pair, "mask.f.aff")

// The distance is a constant from 0 to 31.
#define mask_b_slli(value, distance) XMASK_SHIFT("mask.b.slli", value, distance)
#define mask_b_srli(value, distance) XMASK_SHIFT("mask.b.srli", value, distance)
#define mask_b_rori(value, distance) XMASK_SHIFT("mask.b.rori", value, distance)

// Byte i of the public matrix is the image of input bit i.
static inline masked_t mask_f_aff(masked_t x, uint64_t matrix) {
  return xmask_affine_pair(x, (masked_t){(uint32_t)matrix, (uint32_t)(matrix >> 32)});
}

// Xmask2. Each last number is a constant.
XMASK_BINARY(mask_b_andn, "mask.b.andn")
XMASK_BINARY(mask_b_add2, "mask.b.add2")
XMASK_BINARY(mask_b_sub2, "mask.b.sub2")
XMASK_BINARY(mask_b_packe, "mask.b.packe")
XMASK_BINARY(mask_b_packo, "mask.b.packo")
#define mask_b_unzip(value, times) XMASK_SHIFT("mask.b.unzip", value, times)
#define mask_b_zip(value, times) XMASK_SHIFT("mask.b.zip", value, times)
#define mask_b_rorxor(x, y, distance) XMASK_TERNARY("mask.b.rorxor", x, y, distance)
#define mask_b_xorror(x, y, distance) XMASK_TERNARY("mask.b.xorror", x, y, distance)
#define mask_f_sqrmul(x, y, squarings) XMASK_TERNARY("mask.f.sqrmul", x, y, squarings)

static inline uint32_t rbgsamp(void) {
  uint32_t value;
  __asm__ volatile("rbgsamp %0" : "=r"(value));
  return value;
}

#endif
