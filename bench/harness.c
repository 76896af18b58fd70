// The on-target harness. It knows no cipher: the host puts arguments in an arena, has functions
// called on them, and reads the results. docs/reference/boards.md lists the commands.
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "simpleserial.h"
#include "soc.h"

#ifndef HARNESS_ARENA_BYTES
#define HARNESS_ARENA_BYTES (16 * 1024)
#endif

// timed_call.S and tools/tessera/target/harness.py have the same layouts. If bit 0 of `function` is
// set, the next record has the arguments that go on the stack.
typedef struct {
  uint32_t function, arguments[8];
} call_t;

typedef struct {
  uint32_t result, cycles, instructions, random_words, clobbered, stack_bytes;
} measurement_t;

#define MAX_CALLS (SS_MAX_DATA / sizeof(call_t))

void timed_call(const call_t *call, measurement_t *measurement);

extern char __heap_start[], __text_end[];
__attribute__((aligned(16), section(".noinit.arena"))) uint8_t harness_arena[HARNESS_ARENA_BYTES];

// The data of 'W' and 'R' begins with the low 16 bits of an offset in the arena.
static uint8_t *arena_span(const uint8_t *data, uint8_t high, size_t size) {
  const size_t offset = data[0] | data[1] << 8 | high << 16;
  return offset + size <= sizeof harness_arena ? harness_arena + offset : NULL;
}

static ss_status write_arena(uint8_t high, const uint8_t *data, size_t length) {
  if (length < 2) return SS_BAD_LENGTH;
  uint8_t *span = arena_span(data, high, length - 2);
  if (!span) return SS_BAD_ADDRESS;
  memcpy(span, data + 2, length - 2);
  return SS_OK;
}

static ss_status read_arena(uint8_t size, const uint8_t *data, size_t length) {
  if (length < 2 || length > 3 || size > SS_MAX_DATA) return SS_BAD_LENGTH;
  const uint8_t *span = arena_span(data, length == 3 ? data[2] : 0, size);
  if (!span) return SS_BAD_ADDRESS;
  ss_reply('r', span, size);
  return SS_OK;
}

static const call_t *next_call(const call_t *call) { return call + 1 + call->function % 2; }

// Returns how many calls there are in so many records, or 0 if one has a bad address.
static size_t count_calls(const call_t *calls, size_t records) {
  size_t count = 0;
  for (const call_t *call = calls; call < calls + records; call = next_call(call), count++) {
    const uint32_t address = call->function;
    const bool is_code = address % 4 < 2 && address >= SOC_RAM && address < (uint32_t)__text_end;
    if (!is_code || next_call(call) > calls + records) return 0;
  }
  return count;
}

static ss_status run_calls(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand;
  call_t calls[MAX_CALLS];
  measurement_t measurements[MAX_CALLS];
  if (length == 0 || length % sizeof(call_t)) return SS_BAD_LENGTH;
  memcpy(calls, data, length);
  const size_t count = count_calls(calls, length / sizeof(call_t));
  if (count == 0) return SS_BAD_ADDRESS;
  const call_t *call = calls;
  for (size_t i = 0; i < count; i++, call = next_call(call)) timed_call(call, &measurements[i]);
  ss_reply('r', measurements, count * sizeof *measurements);
  return SS_OK;
}

static ss_status report_heap(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand, (void)data;
  if (length != 0) return SS_BAD_LENGTH;
  const uint32_t bytes = (char *)sbrk(0) - __heap_start;
  ss_reply('r', &bytes, sizeof bytes);
  return SS_OK;
}

static ss_status switch_masks(uint8_t on, const uint8_t *data, size_t length) {
  (void)data;
  if (length != 0) return SS_BAD_LENGTH;
  if (!(csr_read(CSR_EXTENSIONS) & EXTENSION_MASKS_OFF)) return on ? SS_OK : SS_UNSUPPORTED;
  csr_write(CSR_MASKS_OFF, !on);
  return SS_OK;
}

// Simulators spare themselves the serial line. They write their calls here, and a null function
// after them, before the start or before the command 'S'.
__attribute__((section(".data"))) call_t harness_script[MAX_CALLS + 3];
measurement_t harness_measurements[MAX_CALLS + 1];

static ss_status run_script(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand, (void)data, (void)length;
  measurement_t *measurement = harness_measurements;
  for (const call_t *call = harness_script; call->function; call = next_call(call)) {
    timed_call(call, measurement++);
  }
  return SS_OK;
}

int main(void) {
  run_script(0, NULL, 0);
  static const ss_command commands[] = {
      {'S', run_script}, {'W', write_arena},  {'R', read_arena},
      {'C', run_calls},  {'M', switch_masks}, {'H', report_heap},
  };
  for (;;) ss_serve(commands, sizeof commands / sizeof *commands);
}
