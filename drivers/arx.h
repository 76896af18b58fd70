// The ARX element, which runs straight-line programs on a data memory of its own.
// docs/hardware/arx.md describes it. It is not masked, and one hart at a time may use this driver.
// On a SoC without the element, every call but arx_present() traps.
#ifndef TESSERA_ARX_H
#define TESSERA_ARX_H

#include "../bsp/soc.h"

// Offsets of the registers from SOC_ARX
#define ARX_STATUS 0x000
#define ARX_START 0x004
#define ARX_LOAD_ADDRESS 0x008
#define ARX_LOAD 0x00c
#define ARX_ROOM 0x010
#define ARX_PC 0x014
#define ARX_DATA 0x400

#define ARX_STATUS_RUNNING 0x1
#define ARX_STATUS_ILLEGAL 0x2
#define ARX_STATUS_REFUSED 0x4

#define ARX_RING_WORDS 1024  // a program of this many instructions or more can only stream
#define ARX_DATA_WORDS 128   // of 64 bits
#define ARX_HALT 0x00000001

// Results
#define ARX_OK 0
#define ARX_BUSY 1        // an earlier program is still running, and is left alone
#define ARX_ILLEGAL 2     // the element stopped at an illegal instruction: see arx_stopped_at()
#define ARX_REFUSED 3     // it refused an access, such as one to the data memory while it ran
#define ARX_TOO_LONG 4    // the program cannot be resident
#define ARX_NO_HALT 5     // the program does not end in halt
#define ARX_NO_PROGRAM 6  // the pointer to the program is null

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>

#define ARX_REGISTER(offset) SOC_REGISTER(SOC_ARX + (offset))

// The low (0) or high (1) half of a word of the data memory
#define ARX_HALF(word, half) ARX_REGISTER(ARX_DATA + 8 * (word) + 4 * (half))

// What the assembler makes of `.program`. The driver knows a resident program by its address, so
// call arx_reset() after changing one.
typedef struct arx_program {
  uint32_t count;
  uint32_t words[];
} arx_program_t;

static inline bool arx_present(void) { return csr_read(CSR_EXTENSIONS) & EXTENSION_ARX; }
static inline bool arx_busy(void) { return ARX_REGISTER(ARX_STATUS) & ARX_STATUS_RUNNING; }

// Stops the element, clears its errors and forgets every program. The data memory keeps its words.
void arx_reset(void);

// Makes a program resident, if it is not yet, even while another runs. The oldest make way for it.
// Returns ARX_OK, ARX_TOO_LONG, ARX_NO_HALT or ARX_NO_PROGRAM.
int arx_load(const arx_program_t *program);

// Starts a program of any length. One that is not resident runs while it loads, and the call
// returns when its last word is in. Returns ARX_OK, ARX_BUSY, ARX_NO_HALT or ARX_NO_PROGRAM.
static inline int arx_start(const arx_program_t *program);

// Waits for the program's end and returns ARX_OK, ARX_ILLEGAL or ARX_REFUSED. After an error the
// element is as arx_reset() leaves it.
static inline int arx_wait(void);

// Both in one
static inline int arx_run(const arx_program_t *program);

// For a program that arrives in pieces: arx_open() starts the element on nothing and returns ARX_OK
// or ARX_BUSY, and arx_feed() hands it instructions. Feed it a halt before any other call.
int arx_open(void);
void arx_feed(const uint32_t *words, size_t count);

// The index in its program, modulo ARX_RING_WORDS, of the halt or illegal word that ended a run
uint32_t arx_stopped_at(void);

// The data memory, while the element is stopped. Words from ARX_DATA_WORDS up do not exist.
static inline void arx_write(size_t word, uint64_t value) {
  ARX_HALF(word, 0) = (uint32_t)value;
  ARX_HALF(word, 1) = (uint32_t)(value >> 32);
}

static inline uint64_t arx_read(size_t word) {
  return ARX_HALF(word, 0) | (uint64_t)ARX_HALF(word, 1) << 32;
}

// These copy `count` words, from `word` up, from or to a buffer that is aligned to four bytes.
// A constant count of up to 32 becomes straight code, of four cycles a word.
typedef uint32_t __attribute__((may_alias)) arx_half_t;

static inline __attribute__((always_inline)) void arx_put(size_t word, const void *from,
                                                          size_t count) {
  const arx_half_t *halves = from;
#pragma GCC unroll 32
  for (size_t i = 0; i < count; i++) {
    const uint32_t low = halves[2 * i], high = halves[2 * i + 1];
    ARX_HALF(word + i, 0) = low;
    ARX_HALF(word + i, 1) = high;
  }
}

static inline __attribute__((always_inline)) void arx_get(void *to, size_t word, size_t count) {
  arx_half_t *halves = to;
#pragma GCC unroll 32
  for (size_t i = 0; i < count; i++) {
    const uint32_t low = ARX_HALF(word + i, 0), high = ARX_HALF(word + i, 1);
    halves[2 * i] = low;
    halves[2 * i + 1] = high;
  }
}

// Zeroes the low halves of `count` words, or with `halves` 2 all of them. The element keeps its
// data from one program to the next, so wipe what is secret.
static inline __attribute__((always_inline)) void arx_wipe(size_t word, size_t count, int halves) {
#pragma GCC unroll 32
  for (size_t i = 0; i < count; i++) {
    ARX_HALF(word + i, 0) = 0;
    if (halves > 1) ARX_HALF(word + i, 1) = 0;
  }
}

// The rest is the driver's own: starting the same program again takes no call.
typedef struct {
  const arx_program_t *program;  // NULL unless it is resident
  uint32_t position;             // how many words were loaded before it
} arx_place_t;

extern arx_place_t arx_last_started;
int arx_start_another(const arx_program_t *program);
int arx_recover(uint32_t status);

static inline int arx_start(const arx_program_t *program) {
  if (__builtin_expect(!program, 0)) return ARX_NO_PROGRAM;
  if (__builtin_expect(arx_busy(), 0)) return ARX_BUSY;
  if (__builtin_expect(program != arx_last_started.program, 0)) return arx_start_another(program);
  ARX_REGISTER(ARX_START) = arx_last_started.position;
  return ARX_OK;
}

static inline int arx_wait(void) {
  uint32_t status;
  do {
    status = ARX_REGISTER(ARX_STATUS);
  } while (status & ARX_STATUS_RUNNING);
  return __builtin_expect(status, 0) ? arx_recover(status) : ARX_OK;
}

static inline int arx_run(const arx_program_t *program) {
  int result = arx_start(program);
  return result ? result : arx_wait();
}
#endif

#endif
