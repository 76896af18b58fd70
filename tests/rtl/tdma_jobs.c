// Runs the jobs that test_tdma.py has put in RAM, and writes their results beside them.
#include "counters.h"
#include "tdma.h"

enum call { END, RUN, CHECKED, CONTEND, MEDDLE, REGISTERS, SEED, MASKS_OFF, SIZE, SHAPE, POKE };

struct job {
  uint32_t call, destination, source, shape, flags, result, cycles, extra;
};

#define JOBS ((struct job *)(SOC_RAM + 0x2000))

static volatile uint32_t scratch[8];

// Loads and stores of every size until the job ends. Returns the rounds, or 0 after a wrong load.
static uint32_t contend(void) {
  uint32_t rounds = 0;
  do {
    uint32_t value = ++rounds * 0x9e3779b1;
    volatile uint32_t *word = &scratch[rounds % 8];
    *word = value;
    ((volatile uint8_t *)word)[1] = rounds;
    if (((volatile uint16_t *)word)[1] != value >> 16) return 0;
    if (*word != ((value & ~0xff00) | (rounds & 0xff) << 8)) return 0;
  } while (tdma_busy());
  return rounds;
}

// Tries to disturb a running job. Returns how many of the driver's calls were refused.
static uint32_t meddle(void) {
  for (int offset = 0; offset <= TDMA_RUNNING; offset += 4) TDMA_REGISTER(offset) = SOC_RAM + 1;
  return (tdma_run(0, 0, 0, 0) == TDMA_BUSY) + (tdma_run_checked(0, 0, 0, 0) == TDMA_BUSY) +
         (tdma_seed(1) == TDMA_BUSY);
}

static uint32_t perform(struct job *job) {
  void *destination = (void *)job->destination, *source = (void *)job->source;
  uint32_t shape = job->shape, flags = job->flags;
  switch (job->call) {
    case RUN: {
      uint32_t start = read_cycles();
      int result = tdma_run(destination, source, shape, flags);
      job->cycles = read_cycles() - start;
      return result;
    }
    case CHECKED:
      return tdma_run_checked(destination, source, shape, flags);
    case CONTEND:
    case MEDDLE:
      tdma_start(destination, source, shape, flags);
      job->extra = job->call == CONTEND ? contend() : meddle();
      return tdma_wait();
    case REGISTERS:
      return TDMA_REGISTER(job->source);
    case SEED:
      return tdma_seed(job->source);
    case MASKS_OFF:
      csr_write(CSR_MASKS_OFF, job->source);
      return 0;
    case SIZE:
      return tdma_output_bytes(shape, flags);
    case SHAPE:
      return tdma_shape(job->destination, job->source, shape, flags);
    default:
      return SOC_REGISTER(job->destination) = job->source;
  }
}

int main(void) {
  for (struct job *job = JOBS; job->call != END; job++) job->result = perform(job);
  return 0;
}
