// Calls a compiled circuit on items, which the T-DMA masks and transposes in and out. The generated
// functions `<name>_bytes` take plain items, and are made of these two calls or of lanes.inc.
// Masked variants also have `<name>_shares`, whose items are Boolean shares and are never opened.
// Use those for secrets: a plain value leaks as it passes through the core.
//
// They return 0, LANES_FAULT, or a result of tdma.h. After an error no output holds anything that
// was computed: it is as it was before, or zero. Buffers are word-aligned and in RAM, and an output
// may be the same buffer as an input.
#ifndef TESSERA_LANES_H
#define TESSERA_LANES_H

#define LANES_FAULT (-1)  // the circuit detected a fault, or its time copies disagree

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

// An argument with `bits` slice words. The buffer `slices` holds them and then, for an output, the
// items of all 32 / (shares * copies) lanes. A port without that buffer stays in slice words.
typedef struct {
  const uint32_t *input;
  uint32_t *output;
  uint32_t bits;
  uint32_t *slices;
} lanes_port;

typedef struct {
  uint32_t shares, copies;
  bool complementary;
  uint32_t count;
  const lanes_port *ports;
} lanes_call;

// Turns the inputs into slice words. After an error, the call is over.
int lanes_enter(const lanes_call *call);

// Takes the circuit's result, releases the outputs if all is well, and wipes the buffers.
int lanes_leave(const lanes_call *call, int result);
#endif

#endif
