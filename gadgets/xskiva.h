// C intrinsics for the Xskiva instructions: andc16 is xskiva_andc16(), and so on. A word is as wide
// as a register. xskiva_portable.h computes the same values on any processor.
//
// The compiler chooses the order of instructions, so code that must not leak is assembly.
#ifndef TESSERA_XSKIVA_H
#define TESSERA_XSKIVA_H

#include <stdint.h>

__asm__(".include \"xskiva.inc\"");

#if __riscv_xlen == 64
typedef uint64_t slice_t;
#else
typedef uint32_t slice_t;
#endif

// Every instruction is volatile, so that one repeated to detect a fault is executed again.
#define XSKIVA_IMMEDIATE(mnemonic, output, value, imm)                                            \
  __extension__({                                                                                 \
    slice_t result_;                                                                              \
    __asm__ volatile(mnemonic " %0, %1, %2" : output(result_) : "r"((slice_t)(value)), "n"(imm)); \
    result_;                                                                                      \
  })

#define XSKIVA_BINARY(mnemonic)                                                \
  static inline slice_t xskiva_##mnemonic(slice_t a, slice_t b) {              \
    slice_t result;                                                            \
    __asm__ volatile(#mnemonic " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b)); \
    return result;                                                             \
  }

// The immediate is a constant, which the assembler checks. subrot needs a register of its own:
// overwriting a sharing with its rotation would combine the shares.
#define xskiva_subrot(value, imm) XSKIVA_IMMEDIATE("subrot", "=&r", value, imm)
#define xskiva_redl(value, imm) XSKIVA_IMMEDIATE("redl", "=r", value, imm)
#define xskiva_redh(value, imm) XSKIVA_IMMEDIATE("redh", "=r", value, imm)
#define xskiva_ftchk(value, imm) XSKIVA_IMMEDIATE("ftchk", "=r", value, imm)

// The fused AND. All but a and b are constants.
#define xskiva_suband(a, b, shares, copies, complementary, invert)                     \
  __extension__({                                                                      \
    slice_t result_;                                                                   \
    __asm__ volatile("suband %0, %1, %2, %3, %4, %5, %6"                               \
                     : "=r"(result_)                                                   \
                     : "r"((slice_t)(a)), "r"((slice_t)(b)), "n"(shares), "n"(copies), \
                       "n"(complementary), "n"(invert));                               \
    result_;                                                                           \
  })

XSKIVA_BINARY(andc8)
XSKIVA_BINARY(xorc8)
XSKIVA_BINARY(xnorc8)
XSKIVA_BINARY(andc16)
XSKIVA_BINARY(xorc16)
XSKIVA_BINARY(xnorc16)
#if __riscv_xlen == 64
XSKIVA_BINARY(andc32)
XSKIVA_BINARY(xorc32)
XSKIVA_BINARY(xnorc32)
#endif
XSKIVA_BINARY(tr2l)
XSKIVA_BINARY(tr2h)
XSKIVA_BINARY(invtr2l)
XSKIVA_BINARY(invtr2h)

#endif
