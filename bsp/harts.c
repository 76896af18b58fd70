#include "harts.h"

#include <string.h>
#include <unistd.h>

#include "heap.h"
#include "trap.h"

extern char __tls_base[], __tdata_end[], __tls_end[], __tls_align[];
void hart_entry(void);

// hart_entry.S has the same layout.
struct {
  void (*function)(void *);
  void *argument;
  uintptr_t stack_top, stack_limit;  // the thread-local variables begin at the top
} hart_launches[MAX_HARTS];

static void *initial_values;

// Hart 0 uses the template of the thread-local variables in place, so it is copied before main.
static void keep_initial_values(void) {
  initial_values = sbrk(__tdata_end - __tls_base);
  if (initial_values == (void *)-1) refuse(REFUSED_NO_ROOM);
  memcpy(initial_values, __tls_base, __tdata_end - __tls_base);
}

// The linker drops this constructor unless hart_start, which refers to it, is used.
__attribute__((section(".preinit_if_used"))) static void (*constructor)(void) = keep_initial_values;

static void require_other(unsigned hart) {
  if (hart >= hart_count()) refuse(REFUSED_NO_SUCH_HART);
  if (hart == 0 || hart == hart_id()) refuse(REFUSED_WRONG_HART);
}

static int is_idle(unsigned hart) { return csr_read(CSR_START) >> hart & 1; }

void hart_start(unsigned hart, void (*function)(void *), void *argument, void *stack,
                size_t bytes) {
  __asm__("" ::"r"(&constructor));
  require_other(hart);
  if (hart_id() != 0) refuse(REFUSED_WRONG_HART);
  if (!is_idle(hart) || csr_read(CSR_COMPOSE)) refuse(REFUSED_BUSY);

  const size_t local_bytes = __tls_end - __tls_base;
  const uintptr_t top = ((uintptr_t)stack + bytes - local_bytes) & -(uintptr_t)__tls_align;
  if (bytes < local_bytes || top < (uintptr_t)stack + HART_MIN_STACK) refuse(REFUSED_NO_ROOM);
  memset((void *)top, 0, local_bytes);
  memcpy((void *)top, initial_values, __tdata_end - __tls_base);

  hart_launches[hart].function = function;
  hart_launches[hart].argument = argument;
  hart_launches[hart].stack_top = top;
  hart_launches[hart].stack_limit = (uintptr_t)stack + 3;
  heap_share(true);
  csr_write(CSR_START, (uintptr_t)hart_entry | hart);
}

void hart_join(unsigned hart) {
  require_other(hart);
  while (!is_idle(hart)) {
  }
  const unsigned others = (1u << hart_count()) - 2;
  if (csr_read(CSR_START) == others) heap_share(false);
}
