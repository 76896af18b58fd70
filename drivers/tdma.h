// The transposing DMA, which turns items into masked, redundant slice words and back.
// docs/hardware/tdma.md has the layouts. The buffers are word-aligned, in RAM, and disjoint.
#ifndef TESSERA_TDMA_H
#define TESSERA_TDMA_H

#include "../bsp/soc.h"

// Offsets of the registers from SOC_TDMA
#define TDMA_SOURCE 0x00
#define TDMA_SHAPE 0x04
#define TDMA_FLAGS 0x08
#define TDMA_SEED 0x0c
#define TDMA_DESTINATION 0x10
#define TDMA_STATUS 0x14
#define TDMA_RUNNING 0x18

// Flags
#define TDMA_FORWARD 0x0        // items to slice words
#define TDMA_REVERSE 0x1        // slice words to items
#define TDMA_COMPLEMENTARY 0x2  // the odd copies are inverted

// Results. Only TDMA_DISAGREE and TDMA_NOT_RUN can come after a write to the destination.
#define TDMA_OK 0
#define TDMA_BAD_ADDRESS 1  // a buffer is misaligned, or not wholly in RAM
#define TDMA_DISAGREE 2     // the copies in a slice word differ
#define TDMA_BAD_CONFIGURATION 3
#define TDMA_NOT_RUN 4  // the job was not started, or not as asked
#define TDMA_OVERLAP 5
#define TDMA_BUSY 6        // an earlier job is still running, and is left alone
#define TDMA_NO_ENTROPY 7  // the job needs masks, and the entropy source has failed

// `items` (1..65535) of `bits` (1..4095) each, with 1, 2 or 4 shares and 1, 2 or 4 copies. It does
// not check its arguments, and is meant for assembly: C has tdma_shape().
#define TDMA_SHAPE_OF(shares, copies, bits, items) \
  (((shares) >> 1 << 30) | ((copies) >> 1 << 28) | ((bits) << 16) | (items))

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>

#define TDMA_REGISTER(offset) SOC_REGISTER(SOC_TDMA + (offset))

// Arguments out of range give the shape 0, which every call refuses as TDMA_BAD_CONFIGURATION.
static inline uint32_t tdma_shape(uint32_t shares, uint32_t copies, uint32_t bits, uint32_t items) {
  bool valid = (shares == 1 || shares == 2 || shares == 4) &&
               (copies == 1 || copies == 2 || copies == 4) && bits - 1 < 4095 && items - 1 < 65535;
  return valid ? TDMA_SHAPE_OF(shares, copies, bits, items) : 0;
}

// The bytes that a job writes, or 0 for a bad shape. Flip TDMA_REVERSE for the bytes that it reads.
size_t tdma_output_bytes(uint32_t shape, uint32_t flags);

// Runs a job to its end and returns its result.
int tdma_run(void *destination, const void *source, uint32_t shape, uint32_t flags);

// Starts a job and returns TDMA_OK or TDMA_BUSY. Leave both buffers alone until tdma_wait() has
// returned the job's result.
int tdma_start(void *destination, const void *source, uint32_t shape, uint32_t flags);
int tdma_wait(void);
static inline bool tdma_busy(void) { return TDMA_REGISTER(TDMA_RUNNING); }

// The same, but they read the registers back before and after the start, and return TDMA_NOT_RUN
// if a write was skipped or changed.
int tdma_run_checked(void *destination, const void *source, uint32_t shape, uint32_t flags);
int tdma_start_checked(void *destination, const void *source, uint32_t shape, uint32_t flags);

// Mixes a word into the generator of masks, which does not depend on it for secrecy.
// Returns TDMA_OK or TDMA_BUSY.
int tdma_seed(uint32_t seed);
#endif

#endif
