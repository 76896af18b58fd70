// Runs functions on the other harts. docs/hardware/composed-cores.md has an example.
//
// There are no locks: only one hart at a time may use stdio, malloc or a device. A trap on any hart
// is reported, and ends the program. So does a request below that cannot be met.
#ifndef TESSERA_HARTS_H
#define TESSERA_HARTS_H

#include "soc.h"

#define MAX_HARTS 4
#define HART_MIN_STACK 128  // what reporting a trap needs

#ifndef __ASSEMBLER__
#include <stddef.h>

static inline unsigned hart_id(void) { return csr_read(mhartid); }

static inline unsigned hart_count(void) {
  return 1u << (csr_read(CSR_EXTENSIONS) >> EXTENSION_HARTS_SHIFT & 3);
}

// Calls `function(argument)` on an idle hart, which is idle again when that returns. Only hart 0
// may ask, and not while composed. The top of `stack` takes the hart's thread-local variables,
// errno among them, with their initial values; at least HART_MIN_STACK bytes must be left.
void hart_start(unsigned hart, void (*function)(void *), void *argument, void *stack, size_t bytes);

// Waits until another hart, which is not hart 0, is idle. All that it stored is visible by then.
void hart_join(unsigned hart);
#endif

#endif
