// Calls a lockstep variant of AES in the state that a letter on the UART chooses.
#include <stdio.h>

#include "aes.h"
#include "compose.h"
#include "harts.h"

static aes_schedule schedule;
static aes_key key;
static uint32_t stack[128], composed_early;

__attribute__((constructor(101))) static void look(void) { composed_early = csr_read(CSR_COMPOSE); }

static void expand_once_composed(void *unused) {
  (void)unused;
  csr_write(CSR_MODE, MODE_REDUNDANT);
  for (volatile int i = 0; i < 200; i++) {
  }
  aes_expand(&schedule, &key);
}

int main(void) {
  const int letter = getchar();
  if (letter != 'u') compose_lockstep_leave();
  if (letter == 'h') hart_start(3, expand_once_composed, NULL, stack, sizeof stack);
  if (letter == 'h' || letter == '2') compose_lockstep_enter(2);
  if (letter == '4') compose_lockstep_enter(4);
  if (letter == 'h') hart_join(3);
  if (letter == 's') compose_call(COMPOSE_SIMD, 4, (void (*)(void))aes_expand, (uint32_t[8]){0});
  aes_expand(&schedule, &key);
  printf("%lu\n", composed_early);
  return 0;
}
