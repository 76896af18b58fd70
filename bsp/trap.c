// The default trap handler. It avoids printf, which may be what trapped.
#include "trap.h"

#include <stdint.h>
#include <unistd.h>

#include "harts.h"
#include "uart.h"

#define TRAP_STATUS 255
#define CLAIM 0x7ac1a1edu  // unlike what a stray store may have left

// A stray store may have damaged the text, which should still be ASCII.
static void put_text(const char *text) {
  while (*text) uart_put(*text++ & 0x7f);
}

static void put_hex(uint32_t value) {
  put_text("0x");
  for (int shift = 28; shift >= 0; shift -= 4) uart_put("0123456789abcdef"[value >> shift & 15]);
}

static const char *name_of(uint32_t cause, uint32_t value) {
  static const char *const causes[32] = {
      "misaligned jump target",
      "fetch from an unmapped address",
      "illegal instruction",
      "breakpoint",
      "misaligned load",
      "load from an unmapped address",
      "misaligned store",
      "store to an unmapped address",
      [11] = "environment call",
      [19] = "the entropy source has failed",
      [CAUSE_MISMATCH] = "the harts in lockstep disagree",
      [CAUSE_STACK_OVERFLOW] = "stack overflow",
  };
  static const char *const refusals[] = {
      [REFUSED_NO_SUCH_HART] = "too few harts (CONFIG=quad has four)",
      [REFUSED_WRONG_HART] = "wrong hart for this request",
      [REFUSED_BUSY] = "already running or composed",
      [REFUSED_NO_ROOM] = "no room for a stack or thread-local variables",
      [REFUSED_BAD_COMPOSITION] = "bad mode or number of harts to compose",
      [REFUSED_NO_LOCKSTEP] = "called outside lockstep",
      [REFUSED_CONTEXT] = "the context was copied, is finished or was never started",
  };
  for (uint32_t reason = 1; reason < sizeof refusals / sizeof *refusals; reason++) {
    if (cause == CAUSE_ILLEGAL_INSTRUCTION && value == REFUSAL(reason)) return refusals[reason];
  }
  return causes[cause & 31] ? causes[cause & 31] : "unknown cause";
}

// Of harts that trap together, only one returns from here. A hart gives way to a lower one, and
// waits for a higher one, which either gives way too or is already reporting.
static void claim_uart(unsigned hart) {
  // Not in .bss, which start-up would have to clear, nor in what wipe_and_exit clears.
  __attribute__((section(".data.trap_claims"))) static volatile uint32_t claims[MAX_HARTS];
  claims[hart] = CLAIM;
  for (unsigned other = 0; other < hart_count(); other++) {
    while (other != hart && claims[other] == CLAIM) {
      if (other > hart) continue;
      for (;;) claims[hart] = 0;
    }
  }
}

__attribute__((noreturn)) void trap_handler(uint32_t cause, uint32_t pc, uint32_t value) {
  const unsigned hart = hart_id();
  claim_uart(hart);
  put_text("\ntrap: ");
  put_text(name_of(cause, value));
  if (hart != 0) {
    put_text(" on hart ");
    uart_put('0' + hart);
  }
  put_text(", mcause ");
  put_hex(cause);
  put_text(", pc ");
  put_hex(pc);
  put_text(", mtval ");
  put_hex(value);
  put_text("\n");
  if (cause == CAUSE_MISMATCH) wipe_and_exit(TRAP_STATUS);
  _exit(TRAP_STATUS);
}
