// Keeps C functions from leaving secrets behind. `make bench` says whether any are left.
#ifndef TESSERA_WIPE_H
#define TESSERA_WIPE_H

#include "../bsp/soc.h"

// For a function that keeps no secret on the stack: it zeroes the registers as it returns.
#define WIPES_REGISTERS __attribute__((zero_call_used_regs("used-gpr")))

// Defines the function `name`, which calls `body` with the same arguments, at most eight words, and
// then zeroes the registers and all the stack that it used. Declare `body` as static and
// WIPED_BODY. It returns one word with WIPED_WITH_RESULT, and nothing with WIPED.
#define WIPED(name, body) WIPED_CALL(name, body, 0)
#define WIPED_WITH_RESULT(name, body) WIPED_CALL(name, body, -1)
#define WIPED_BODY __attribute__((used))

// clang-format off
#define WIPED_TEXT(word) #word
#define WIPED_NUMBER(macro) WIPED_TEXT(macro)
#ifdef TESSERA_GUEST
#define WIPED_SWAP(csr) "csrr t0, " csr "\ncsrw " csr ", sp\n"
#else
#define WIPED_SWAP(csr) "csrrw t0, " csr ", sp\n"
#endif
#define WIPED_CALL(name, body, result_mask)                     \
  __asm__(".include \"function.inc\"\n"                         \
          ".pushsection .text\n"                                \
          "function " WIPED_TEXT(name) "\n"                     \
          "addi sp, sp, -16\n"                                  \
          WIPED_SWAP(WIPED_NUMBER(CSR_STACK_LOWEST))            \
          "sw ra, 0(sp)\n"                                      \
          "sw t0, 4(sp)\n"                                      \
          "jal " WIPED_TEXT(body) "\n"                          \
          "andi a0, a0, " WIPED_TEXT(result_mask) "\n"          \
          "j wipe_and_return\n"                                 \
          "end_function " WIPED_TEXT(name) "\n"                 \
          ".popsection")
// clang-format on

// At the top of a file, this stops the compiler from using the saved registers, and so from copying
// to the stack what a caller keeps in them.
#define LEAVE_SAVED_REGISTERS_ALONE                                                               \
  register int saved_0 __asm__("s0"), saved_1 __asm__("s1"), saved_2 __asm__("s2"),               \
      saved_3 __asm__("s3"), saved_4 __asm__("s4"), saved_5 __asm__("s5"), saved_6 __asm__("s6"), \
      saved_7 __asm__("s7"), saved_8 __asm__("s8"), saved_9 __asm__("s9"),                        \
      saved_10 __asm__("s10"), saved_11 __asm__("s11")

#endif
