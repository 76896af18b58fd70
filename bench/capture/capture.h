// The capture firmware. docs/reference/boards.md lists its commands.
#ifndef TESSERA_CAPTURE_H
#define TESSERA_CAPTURE_H

#include <stdbool.h>

#include "../simpleserial.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef ss_status handler(uint8_t subcommand, const uint8_t *data, size_t length);

// queue.c: batches of any operation
handler set_buffers, derive_inputs;
bool queue_holds(size_t entries);
void queue_load(size_t entry);
void queue_store(size_t entry);

// block.c: the commands of simpleserial-aes
handler block_key, block_encrypt, block_accept, block_repeats, block_chain, block_combined;

// main.c
extern uint8_t harness_arena[];
bool arena_holds(size_t offset, size_t size);

// Calls function(first, second, third) with the trigger high and the other registers cleared.
void triggered_call(void (*function)(), void *first, const void *second, const void *third);

#endif
