// Defines transpose_run() for the variants without a T-DMA. Bit i of a slice word comes from row i
// of a 32x32 square, so masking, copying and comparing work on whole rows, and the variant's
// transpose_32x32() does the rest.
#include "transpose.h"
#include "xmask.h"

#define RAM_BYTES (128 * 1024)

typedef struct {
  uint32_t shares, copy_rows;  // a copy is 32 / Rs rows
  uint32_t inversion;          // from one copy to the next
  uint32_t stride;             // words from one item to the next
  uint32_t rows[32], square[32];
} job_t;

static inline uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// One word of each of a group's `count` items becomes `bits` slice words.
static void slice(job_t *job, uint32_t *slices, const uint32_t *item, uint32_t count,
                  uint32_t bits) {
  const uint32_t shares = job->shares, stride = job->stride, inversion = job->inversion;
  uint32_t *row = job->rows, *const copy_end = row + job->copy_rows;
  for (uint32_t lane = 0; row < copy_end; lane++) {
    uint32_t value = lane < count ? item[lane * stride] : 0;
    for (uint32_t share = 1; share < shares; share++) value ^= *row++ = rbgsamp();
    *row++ = value;
  }
  for (const uint32_t *from = job->rows; row < job->rows + 32;) *row++ = *from++ ^ inversion;
  transpose_32x32(bits == 32 ? slices : job->square, job->rows);
  for (uint32_t bit = 0; bit < bits % 32; bit++) slices[bit] = job->square[bit];
}

// The reverse. If any copies disagree, it writes nothing and returns false.
static bool unslice(job_t *job, uint32_t *item, const uint32_t *slices, uint32_t count,
                    uint32_t bits) {
  const uint32_t shares = job->shares, stride = job->stride, inversion = job->inversion;
  const uint32_t wanted = UINT32_MAX >> (32 - bits);
  for (uint32_t bit = 0; bit < bits % 32; bit++) job->square[bit] = slices[bit];
  transpose_32x32(job->rows, bits == 32 ? slices : job->square);

  uint32_t difference = 0;
  const uint32_t *row = job->rows;
  for (const uint32_t *copy = row + job->copy_rows; copy < job->rows + 32;) {
    difference |= *copy++ ^ *row++ ^ inversion;
  }
  if (difference & wanted) return false;

  row = job->rows;
  for (uint32_t lane = 0; lane < count; lane++) {
    uint32_t value = *row++;
    for (uint32_t share = 1; share < shares; share++) value ^= *row++;
    item[lane * stride] = value & wanted;
  }
  return true;
}

static int convert(job_t *job, uint32_t *to, const uint32_t *from, uint32_t shape, uint32_t flags) {
  const uint32_t bits = shape >> 16 & 0xfff, items = shape & 0xffff;
  job->shares = 1u << (shape >> 30);
  job->copy_rows = 32u >> (shape >> 28 & 3);
  job->inversion = flags & TDMA_COMPLEMENTARY ? UINT32_MAX : 0;
  job->stride = (bits + 31) / 32;
  const uint32_t lanes = job->copy_rows >> (shape >> 30);

  for (uint32_t block = 0; block < items; block += 32) {
    for (uint32_t word = 0; word < job->stride; word++) {
      const uint32_t width = least(32, bits - 32 * word);
      for (uint32_t first = block; first < least(items, block + 32); first += lanes) {
        const uint32_t count = least(lanes, items - first), at = first * job->stride + word;
        if (flags & TDMA_REVERSE) {
          if (!unslice(job, to + at, from, count, width)) return TDMA_DISAGREE;
          from += width;
        } else {
          slice(job, to, from + at, count, width);
          to += width;
        }
      }
    }
  }
  return TDMA_OK;
}

static bool is_in_ram(uintptr_t address, size_t bytes) {
  const uintptr_t offset = address - SOC_RAM;
  return address % 4 == 0 && offset <= RAM_BYTES && bytes <= RAM_BYTES - offset;
}

int transpose_run(void *destination, const void *source, uint32_t shape, uint32_t flags) {
  const uintptr_t to = (uintptr_t)destination, from = (uintptr_t)source;
  const size_t written = tdma_output_bytes(shape, flags);
  const size_t read = tdma_output_bytes(shape, flags ^ TDMA_REVERSE);
  if (!written) return TDMA_BAD_CONFIGURATION;
  if (!is_in_ram(to, written) || !is_in_ram(from, read)) return TDMA_BAD_ADDRESS;
  if (to < from + read && from < to + written) return TDMA_OVERLAP;

  job_t job;
  const int result = convert(&job, destination, source, shape, flags);
  // Like the T-DMA, leave no secret in the buffers.
  volatile job_t *wiped = &job;
#pragma GCC unroll 32
  for (int i = 0; i < 32; i++) {
    wiped->rows[i] = 0;
    wiped->square[i] = 0;
  }
  return result;
}
