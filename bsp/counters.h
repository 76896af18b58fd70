// The core's counters. The 32-bit forms are one instruction each; subtract two readings.
#ifndef TESSERA_COUNTERS_H
#define TESSERA_COUNTERS_H

#include "soc.h"

static inline uint32_t read_cycles(void) { return csr_read(mcycle); }
static inline uint32_t read_instructions(void) { return csr_read(minstret); }
static inline uint32_t read_random_words(void) { return csr_read(CSR_RANDOM_WORDS); }

// Reads again if the low half wrapped between the two readings of the high half.
#define COUNTER_READ64(low_csr, high_csr)  \
  __extension__({                          \
    uint32_t high_, low_;                  \
    do {                                   \
      high_ = csr_read(high_csr);          \
      low_ = csr_read(low_csr);            \
    } while (high_ != csr_read(high_csr)); \
    (uint64_t) high_ << 32 | low_;         \
  })

static inline uint64_t read_cycles64(void) { return COUNTER_READ64(mcycle, mcycleh); }
static inline uint64_t read_instructions64(void) { return COUNTER_READ64(minstret, minstreth); }

#endif
