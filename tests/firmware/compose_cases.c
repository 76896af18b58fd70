// The cases of test_compose_driver.py. A line on the UART names one and gives it two numbers.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compose.h"
#include "counters.h"
#include "harts.h"

static unsigned x, y;
static uint32_t stacks[MAX_HARTS][256], seen[MAX_HARTS][32], lanes[32][MAX_HARTS];
static const uint32_t arguments[8] = {0x80000001, 2, 3, 4, 5, 6, 7, 0xfffffff8};

#define NUMBERS "3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

// Calls `function(argument)` with mark + n in each xn of NUMBERS, and then stores them in `after`.
void call_marked(unsigned argument, void *function, uint32_t mark, uint32_t *after);
__asm__(
    ".text; call_marked: addi sp, sp, -144; sw ra, 4(sp); sw a3, 0(sp); sw a2, 8(sp)\n"
    ".irp n," NUMBERS
    "; sw x\\n, 4 * \\n(sp); .endr; mv ra, a1\n"
    ".irp n," NUMBERS
    "; lw x\\n, 8(sp); addi x\\n, x\\n, \\n; .endr\n"
    "jalr ra; lw ra, 0(sp); sw a0, 40(ra)\n"
    ".irp n," NUMBERS
    "; sw x\\n, 4 * \\n(ra); lw x\\n, 4 * \\n(sp); .endr\n"
    "lw ra, 4(sp); addi sp, sp, 144; ret");

// A kernel that stores its registers below sp, spoils them in every lane, and returns that address.
void spill(void);
__asm__(".text; spill: .irp n,2,10," NUMBERS
        "; sw x\\n, 16 * \\n - 2048(sp); .endr\n"
        ".irp n," NUMBERS "; li x\\n, -1; .endr; addi a0, sp, -2048; ret");

static void start(unsigned hart, void (*function)(void *)) {
  hart_start(hart, function, seen[hart], stacks[hart], sizeof stacks[hart]);
}

static void run_on_all(void (*function)(void *)) {
  for (unsigned hart = 1; hart < hart_count(); hart++) start(hart, function);
  for (unsigned hart = 1; hart < hart_count(); hart++) hart_join(hart);
}

static void show(const uint32_t *words, unsigned count) {
  while (count--) printf("%lx ", *words++);
  puts("");
}

static _Thread_local volatile int seven = 7, blank;
static _Thread_local _Alignas(64) char aligned;

static void look_around(void *argument) {
  uint32_t *words = argument;
  words[0] = hart_id();
  words[1] = seven++;
  words[2] = blank++;
  words[3] = errno;
  strtol("99999999999", NULL, 10);
  words[4] = errno == ERANGE;
  words[5] = ((uintptr_t)&words - (uintptr_t)stacks) / sizeof *stacks;
  volatile uintptr_t address = (uintptr_t)&aligned;
  words[6] = address % 64;
  __asm__("" ::"r"(&words));
}

static void locals(void) {
  memset(stacks, 0xff, sizeof stacks);
  seven = blank = errno = 1;
  run_on_all(look_around);
  run_on_all(look_around);
  for (unsigned hart = 1; hart < hart_count(); hart++) show(seen[hart], 7);
  printf("%d %d %d\n", seven, blank, errno);
}

static void offer_marked(void *after) { call_marked(0, compose_offer, hart_id() << 8, after); }

// Composes y harts in mode x while they are running.
static void offer(void) {
  for (unsigned hart = 1; hart < y; hart++) start(hart, offer_marked);
  if (x == COMPOSE_REDUNDANT) {
    compose_lockstep_enter(y);
    compose_lockstep_leave();
  } else {
    compose_call(x, y, spill, arguments);
  }
  for (unsigned hart = 1; hart < y; hart++) {
    hart_join(hart);
    show(seen[hart], 32);
  }
}

static void kernel(void) {
  memcpy(lanes, (void *)compose_call(x, y, spill, arguments), sizeof lanes);
  for (unsigned number = 2; number < 32; number++) show(lanes[number], y);
}

// The stores after the call compare every register among the lanes.
static void lockstep(void) {
  call_marked(x, compose_lockstep_enter, 0x100, seen[0]);
  show(seen[0], 32);
  printf("%lu %lu ", csr_read(CSR_COMPOSE), csr_read(CSR_MODE));
  compose_lockstep_leave();
  printf("%lu\n", csr_read(CSR_COMPOSE));
}

__attribute__((naked)) static void enter_without_copying(void) {
  __asm__("csrwi 0x7c1, 2; csrw 0x7c0, a0; ret");
}

static void uncopied(void) { call_marked(2, enter_without_copying, 0x100, seen[0]); }

static void nothing(void) {}

static void costs(void) {
  const uint32_t before = read_cycles();
  compose_lockstep_enter(x);
  const uint32_t entered = read_cycles();
  compose_lockstep_leave();
  const uint32_t left = read_cycles();
  compose_call(COMPOSE_WIDE, x, nothing, arguments);
  printf("%lu %lu %lu\n", entered - before, left - entered, read_cycles() - left);
}

static volatile unsigned waiting_over;

// Harts whose bit is set in x trap, at the same time and with a useless stack pointer.
static void crash(void *unused) {
  (void)unused;
  while (!waiting_over) {
  }
  if (x >> hart_id() & 1) __asm__ volatile("xori sp, zero, 1; ebreak");
}

static void crashes(void) {
  for (unsigned hart = 1; hart < hart_count(); hart++) start(hart, crash);
  waiting_over = 1;
  crash(NULL);
  for (unsigned hart = 1; hart < hart_count(); hart++) hart_join(hart);
}

static void start_one(void) { hart_start(x, crash, NULL, stacks, y); }
static void join_one(void) { hart_join(x); }

static void start_twice(void) {
  start(1, crash);
  start(1, crash);
}

static void start_composed(void) {
  compose_lockstep_enter(2);
  start(3, crash);
}

static void enter_twice(void) {
  compose_lockstep_enter(2);
  compose_lockstep_enter(2);
}

static void enter(void *unused) {
  (void)unused;
  compose_lockstep_enter(2);
}

static void enter_elsewhere(void) { run_on_all(enter); }

#define CASE(function) \
  { #function, function }

int main(void) {
  static const struct {
    const char *name;
    void (*function)(void);
  } cases[] = {
      CASE(locals),        CASE(offer),           CASE(kernel),         CASE(lockstep),
      CASE(uncopied),      CASE(costs),           CASE(crashes),        CASE(start_one),
      CASE(join_one),      CASE(start_twice),     CASE(start_composed), CASE(enter_twice),
      CASE(compose_offer), CASE(enter_elsewhere),
  };
  char name[20];
  if (scanf("%19s %u %u", name, &x, &y) != 3) return 1;
  for (unsigned i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(name, cases[i].name) != 0) continue;
    cases[i].function();
    return 0;
  }
  return 1;
}
