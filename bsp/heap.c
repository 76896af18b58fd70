#include "heap.h"

#include <errno.h>
#include <unistd.h>

#include "harts.h"

extern char __heap_start[], __heap_end[];

static char *top = __heap_start;       // of the heap
static char *boundary = __heap_start;  // hart 0's stack limit, which no other hart can move
static bool shared;

static void set_boundary(char *address) {
  boundary = address;
  if (csr_read(CSR_STACK_LIMIT)) csr_write(CSR_STACK_LIMIT, address + 3);
}

// How far the heap may grow as hart 0's stack is now
static char *ceiling(void) {
  char *stack = __builtin_frame_address(0);
  const bool in_free_room = stack >= top && stack < __heap_end;
  return in_free_room ? stack : __heap_end;
}

void *sbrk(ptrdiff_t increment) {
  const bool moves_boundary = hart_id() == 0;
  char *const old = top, *const end = moves_boundary ? ceiling() : boundary;
  if (increment > end - old || increment < __heap_start - old) {
    errno = ENOMEM;
    return (void *)-1;
  }
  top += increment;
  if (moves_boundary && (!shared || top > boundary)) set_boundary(top);
  return old;
}

void heap_share(bool with_other_harts) {
  if (with_other_harts == shared) return;
  shared = with_other_harts;
  set_boundary(shared ? top + (ceiling() - top) / 2 : top);
}
