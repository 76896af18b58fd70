// The harness, with commands that run a queue of calls and trigger on one of them alone.

// Its arena and its commands serve here too, under another main().
#define main harness_main
#include "../harness.c"
#undef main

#include "capture.h"
#include "hex_protocol.h"
#include "uart.h"

// A bit of the subcommands of G and T
#define UNMASKED 0x2

#define EIGHT(a) a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]
#define EIGHT_WORDS uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t
typedef void function_t(EIGHT_WORDS, EIGHT_WORDS);

static call_t program[MAX_CALLS + 1];
static size_t program_length, triggered;

bool arena_holds(size_t offset, size_t size) {
  return size <= sizeof harness_arena && offset <= sizeof harness_arena - size;
}

void triggered_call(void (*function)(), void *first, const void *second, const void *third) {
  const call_t call = {(uint32_t)function, {(uint32_t)first, (uint32_t)second, (uint32_t)third}};
  measurement_t unused;
  timed_call(&call, &unused);
}

static ss_status set_program(uint8_t measured, const uint8_t *data, size_t length) {
  if (measured >= length / sizeof(call_t) || length % sizeof(call_t)) return SS_BAD_LENGTH;
  program_length = 0;
  memcpy(program, data, length);
  const size_t count = count_calls(program, length / sizeof(call_t));
  if (measured >= count) return SS_BAD_ADDRESS;
  program_length = count;
  triggered = measured;
  return SS_OK;
}

static void run_program(measurement_t *measurement, uint32_t quiet_cycles) {
  const call_t *call = program;
  for (size_t i = 0; i < program_length; i++, call = next_call(call)) {
    if (i != triggered) {
      ((function_t *)(call->function & ~1u))(EIGHT(call[0].arguments), EIGHT(call[1].arguments));
      continue;
    }
    timed_call(call, measurement);
    // The counter started at the trigger. Nothing else may happen while the scope records.
    while (csr_read(mcycle) < quiet_cycles) {
    }
  }
}

static ss_status run_queue(uint8_t subcommand, const uint8_t *data, size_t length) {
  (void)subcommand;
  struct {
    uint16_t first, end;
    uint32_t quiet_cycles;
  } request;
  if (length != sizeof request) return SS_BAD_LENGTH;
  memcpy(&request, data, length);
  if (!program_length || !queue_holds(request.end)) return SS_BAD_ADDRESS;
  measurement_t measurement = {0};
  for (size_t entry = request.first; entry < request.end; entry++) {
    queue_load(entry);
    run_program(&measurement, request.quiet_cycles);
    queue_store(entry);
  }
  ss_reply('r', &measurement.cycles, sizeof measurement.cycles);
  return SS_OK;
}

// The masks are off for one command at most, so no mishap of the host's can leave them so.
static ss_status with_masks(handler *command, uint8_t flags, const uint8_t *data, size_t length) {
  ss_status status = switch_masks(!(flags & UNMASKED), NULL, 0);
  if (status == SS_OK) status = command(flags & ~UNMASKED, data, length);
  switch_masks(true, NULL, 0);
  return status;
}

static ss_status derive_batch(uint8_t flags, const uint8_t *data, size_t length) {
  return with_masks(derive_inputs, flags, data, length);
}

static ss_status run_batch(uint8_t flags, const uint8_t *data, size_t length) {
  return with_masks(run_queue, flags, data, length);
}

static const hex_command commands[] = {
#ifdef CAPTURE_BLOCK_BYTES
    {{'k', block_key}, CAPTURE_KEY_BYTES, HEX_FIXED},
    {{'p', block_encrypt}, CAPTURE_BLOCK_BYTES, HEX_FIXED},
    {{'x', block_accept}, 0, HEX_FIXED},
    {{'m', block_accept}, SS_MAX_DATA, HEX_COUNTED},
    {{'s', block_repeats}, 2, HEX_FIXED},
    {{'n', block_repeats}, 2, HEX_FIXED},
    {{'f', block_chain}, CAPTURE_BLOCK_BYTES, HEX_FIXED},
#if CAPTURE_PROTOCOL == 21
    {{1, block_combined}, SS_MAX_DATA, HEX_COUNTED},
#endif
#endif
    {{'W', write_arena}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'R', read_arena}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'M', switch_masks}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'P', set_program}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'Q', set_buffers}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'G', derive_batch}, SS_MAX_DATA, HEX_SUBCOMMAND},
    {{'T', run_batch}, SS_MAX_DATA, HEX_SUBCOMMAND},
};

int main(void) {
#if CAPTURE_PROTOCOL == 11
  uart_slow(true);
  for (;;) hex_serve(commands, COUNT(commands));
#else
  ss_command framed[COUNT(commands)];
  for (size_t i = 0; i < COUNT(commands); i++) framed[i] = commands[i].command;
  for (;;) ss_serve(framed, COUNT(framed));
#endif
}
