// Runs the jobs that arx_bench.py has put in RAM, and writes their results beside them.
#include "arx.h"
#include "harts.h"

enum call {
  END,
  PRESENT,
  RESET,
  LOAD,
  START,
  WAIT,
  RUN,
  OPEN,
  FEED,
  STOPPED_AT,
  PUT,
  GET,
  COPY,
  PEEK,
  POKE,
  POKE_BYTE,
  POKE_HALF,
  FILL,
  START_AND_LOAD,
  STATUS_AFTER_36
};

struct job {
  uint32_t call, a, b, c, result;
};

#define JOBS ((struct job *)(SOC_RAM + 0x4000))

static void drip(const uint32_t *words, size_t count, uint32_t pause) {
  for (size_t i = 0; i < count; i++) {
    for (uint32_t turn = 0; turn < pause; turn++) __asm__ volatile("");
    ARX_REGISTER(ARX_LOAD) = words[i];
  }
}

// Starts at an address, and returns the status of the 39th to 42nd cycle after, a byte each.
static uint32_t status_after_36(uint32_t address) {
  uint32_t s[4];
  __asm__ volatile(
      "sw %5, 4(%4); .rept 38; nop; .endr; lw %0, (%4); lw %1, (%4); lw %2, (%4); lw %3, (%4)"
      : "=&r"(s[0]), "=&r"(s[1]), "=&r"(s[2]), "=&r"(s[3])
      : "r"(SOC_ARX), "r"(address));
  return s[0] | s[1] << 8 | s[2] << 16 | s[3] << 24;
}

static uint32_t perform(uint32_t call, uint32_t a, uint32_t b, uint32_t c) {
  void *pointer = (void *)a;
  switch (call) {
    case PRESENT:
      return arx_present();
    case RESET:
      return arx_reset(), 0;
    case LOAD:
      return arx_load(pointer);
    case START:
      return arx_start(pointer);
    case WAIT:
      return arx_wait();
    case RUN:
      return arx_run(pointer);
    case OPEN:
      return arx_open();
    case FEED:
      return arx_feed(pointer, b), 0;
    case STOPPED_AT:
      return arx_stopped_at();
    case PUT:
      return arx_put(b, pointer, c), 0;
    case GET:
      return arx_get(pointer, b, c), 0;
    case COPY:
      return arx_write(a, arx_read(b)), 0;
    case PEEK:
      return SOC_REGISTER(a);
    case POKE:
      return SOC_REGISTER(a) = b, 0;
    case POKE_BYTE:
      return *(volatile uint8_t *)a = b, 0;
    case POKE_HALF:
      return *(volatile uint16_t *)a = b, 0;
    case FILL:
      return drip(pointer, b, c), 0;
    case START_AND_LOAD:  // in successive cycles
      __asm__ volatile("sw %1, 4(%0); sw %2, 12(%0)" ::"r"(SOC_ARX), "r"(a), "r"(b));
      return 0;
    default:
      return status_after_36(a);
  }
}

static void perform_all(void *jobs) {
  for (struct job *job = jobs; job->call != END; job++) {
    job->result = perform(job->call, job->a, job->b, job->c);
  }
}

// With several harts, the jobs run on the second.
int main(void) {
  static uint32_t stack[128];
  if (hart_count() == 1) {
    perform_all(JOBS);
  } else {
    hart_start(1, perform_all, JOBS, stack, sizeof stack);
    hart_join(1);
  }
  return 0;
}
