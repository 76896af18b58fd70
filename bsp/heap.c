#include "heap.h"

#include <errno.h>
#include <unistd.h>

#include "harts.h"

#define MARGIN 256  // of stack, for malloc to finish

extern char __heap_start[], __heap_end[];

static char *top = __heap_start;       // of the heap
static char *boundary = __heap_start;  // hart 0's stack limit, which no other hart can move
static bool shared;

// A program that has set another limit is on a stack of its own, and keeps it.
static void set_boundary(char *address) {
  const bool ours = csr_read(CSR_STACK_LIMIT) == (((uintptr_t)boundary + 3) & ~3u);
  if (ours) csr_write(CSR_STACK_LIMIT, address + 3);
  boundary = address;
}

// How far the heap may grow as hart 0's stack is now
static char *ceiling(void) {
  char *stack = __builtin_frame_address(0);
  if (stack < top) return __heap_end;
  stack = stack - top > MARGIN ? stack - MARGIN : top;
  return stack < __heap_end ? stack : __heap_end;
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
