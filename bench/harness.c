// The on-target harness. It knows no cipher: the host puts arguments in an arena, has functions
// called on them, and reads the results. docs/reference/boards.md lists the commands.
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "simpleserial.h"
#include "soc.h"

#define ARENA_BYTES (16 * 1024)

// timed_call.S and tools/tessera/target/harness.py have the same layouts.
typedef struct {
  uint32_t function, arguments[8];
} call_t;

typedef struct {
  uint32_t result, cycles, instructions, random_words, clobbered, stack_bytes;
} measurement_t;

#define MAX_CALLS (SS_MAX_DATA / sizeof(call_t))

void timed_call(const call_t *call, measurement_t *measurement);

extern char __heap_start[], __text_end[];
__attribute__((aligned(16))) uint8_t harness_arena[ARENA_BYTES];

// The data of 'W' and 'R' begins with an offset in the arena.
static uint8_t *arena_span(const uint8_t *data, size_t size) {
  const size_t offset = data[0] | data[1] << 8;
  return offset + size <= ARENA_BYTES ? harness_arena + offset : NULL;
}

static ss_status write_arena(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand;
  if (length < 2) return SS_BAD_LENGTH;
  uint8_t *span = arena_span(data, length - 2);
  if (!span) return SS_BAD_ADDRESS;
  memcpy(span, data + 2, length - 2);
  return SS_OK;
}

static ss_status read_arena(uint8_t size, const uint8_t *data, size_t length) {
  if (length != 2 || size > SS_MAX_DATA) return SS_BAD_LENGTH;
  const uint8_t *span = arena_span(data, size);
  if (!span) return SS_BAD_ADDRESS;
  ss_reply('r', span, size);
  return SS_OK;
}

static bool is_code(uint32_t address) {
  return address % 4 == 0 && address >= SOC_RAM && address < (uint32_t)__text_end;
}

static ss_status run_calls(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand;
  call_t calls[MAX_CALLS];
  measurement_t measurements[MAX_CALLS];
  const size_t count = length / sizeof(call_t);
  if (count == 0 || length % sizeof(call_t)) return SS_BAD_LENGTH;
  memcpy(calls, data, length);
  for (size_t i = 0; i < count; i++) {
    if (!is_code(calls[i].function)) return SS_BAD_ADDRESS;
  }
  for (size_t i = 0; i < count; i++) timed_call(&calls[i], &measurements[i]);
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
__attribute__((section(".data"))) call_t harness_script[MAX_CALLS + 2];
measurement_t harness_measurements[MAX_CALLS + 1];

static ss_status run_script(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand, (void)data, (void)length;
  measurement_t *measurement = harness_measurements;
  for (const call_t *call = harness_script; call->function; call++) timed_call(call, measurement++);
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
