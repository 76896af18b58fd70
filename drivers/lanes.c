#include "lanes.h"

#include "tdma.h"
#include "wipe.h"

LEAVE_SAVED_REGISTERS_ALONE;

#define EACH_PORT(port, call) \
  for (const lanes_port *port = (call)->ports; port < (call)->ports + (call)->count; port++)

// Volatile keeps the compiler from dropping a wipe or a second look, and from calling the C
// library, which moves bytes.
static __attribute__((noinline)) void wipe(volatile uint32_t *words, uint32_t count) {
#pragma GCC unroll 8
  for (uint32_t i = 0; i < count; i++) words[i] = 0;
}

static __attribute__((noinline)) WIPES_REGISTERS void copy(volatile uint32_t *to,
                                                           const uint32_t *from, uint32_t count) {
#pragma GCC unroll 4
  for (uint32_t i = 0; i < count; i++) to[i] = from[i];
}

static __attribute__((noinline)) WIPES_REGISTERS bool differ(const volatile uint32_t *a,
                                                             const volatile uint32_t *b,
                                                             uint32_t count) {
  uint32_t difference = 0;
  for (uint32_t i = 0; i < count; i++) difference |= a[i] ^ b[i];
  return difference;
}

static bool is_redundant(const lanes_call *call) { return call->copies > 1; }

static uint32_t *staged(const lanes_port *port) { return port->slices + port->bits; }

// The counts are 1, 2 or 4, so half of one is its logarithm.
static uint32_t all_lanes(const lanes_call *call) {
  return 32 >> call->shares / 2 >> call->copies / 2;
}

// The words of the caller's items.
static uint32_t item_words(const lanes_call *call, const lanes_port *port) {
  return all_lanes(call) * ((port->bits + 31) / 32);
}

static int transpose(const lanes_call *call, const lanes_port *port, uint32_t *to,
                     const uint32_t *from, uint32_t flags) {
  const uint32_t shape = tdma_shape(call->shares, call->copies, port->bits, all_lanes(call));
  if (call->complementary) flags |= TDMA_COMPLEMENTARY;
  return (is_redundant(call) ? tdma_run_checked : tdma_run)(to, from, shape, flags);
}

// SEC: the output is read back, since a skipped store would release a wrong item.
static int release(const lanes_call *call, const lanes_port *port) {
  const uint32_t words = item_words(call, port);
  copy(port->output, staged(port), words);
  const bool wrong = is_redundant(call) && differ(port->output, staged(port), words);
  return wrong ? LANES_FAULT : 0;
}

static void wipe_buffers(const lanes_call *call) {
  EACH_PORT(port, call) {
    if (port->slices) wipe(port->slices, port->bits + (port->output ? item_words(call, port) : 0));
  }
}

int lanes_enter(const lanes_call *call) {
  EACH_PORT(port, call) {
    if (((uintptr_t)port->input | (uintptr_t)port->output) % 4) return TDMA_BAD_ADDRESS;
    if (port->slices && !port->input && !port->output) return TDMA_BAD_ADDRESS;
  }
  int result = 0;
  EACH_PORT(port, call) {
    if (!result && port->input)
      result = transpose(call, port, port->slices, port->input, TDMA_FORWARD);
  }
  if (result) wipe_buffers(call);
  return result;
}

// SEC: every output is checked in its buffer before the first one leaves.
int lanes_leave(const lanes_call *call, int result) {
  EACH_PORT(port, call) {
    if (!result && port->output && port->slices)
      result = transpose(call, port, staged(port), port->slices, TDMA_REVERSE);
  }
  EACH_PORT(port, call) {
    if (!result && port->output && port->slices) result = release(call, port);
  }
  EACH_PORT(port, call) {
    if (result && port->output)
      wipe(port->output, port->slices ? item_words(call, port) : port->bits);
  }
  wipe_buffers(call);
  return result;
}
