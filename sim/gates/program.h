// A straight-line program on rows of traces, and the vector code that runs it.
#pragma once

#include <cstddef>
#include <cstdint>

// One bit of a block of traces. The first half of a block is of one class, and the second of the
// other.
constexpr size_t kRowWords = 32, kLanes = 64 * kRowWords, kHalf = kLanes / 2;
struct Row {
  uint64_t words[kRowWords];
};

// Operations are counted in groups of this many.
constexpr size_t kGroup = 8;
constexpr uint32_t kZeroSlot = 0, kSpareSlot = 1;

// The low three bits of `out` are the gate's kind.
struct Operation {
  uint32_t a, b, out;
};
struct Draw {
  uint64_t number, slot;
};
struct Move {
  uint32_t row, slot;
};
// Its planes are twice a slot, plus 1 if it is inverted.
struct Number {
  uint32_t first, bits;
  int32_t offset;
};

// A cycle draws random bits, computes gates and takes its samples. If it is `counted`, each of its
// gates has a counter.
struct Cycle {
  uint32_t draws, gates, numbers, counted;
};

template <typename T>
struct View {
  const T *first, *last;
  const T *begin() const { return first; }
  const T *end() const { return last; }
};

struct Program {
  View<Move> loads, stores;
  View<Cycle> cycles;
  const Draw *draws;
  const Operation *operations;
  const Number *numbers;
  const uint32_t *planes;
};

// The run of a program on one block. At most one of the last four pointers is set.
struct Pass {
  Row *state, *slots;
  const Row *keys;
  bool frozen;    // every trace gets the random bits of the first
  size_t traces;  // in each half
  size_t powers, stride;
  uint64_t *counts;  // [counter]: the ones of each half, in 32 bits
  double *sums;      // [number][half][power - 1]
  uint32_t *values;  // [number][stride]
  Row *bits;         // [number][stride]
};

struct Kernels {
  const char *name;
  void (*run)(const Program &, const Pass &);

  // Keeps the larger |t| for each counter, with its `tag`, and clears the counts.
  void (*screen)(uint64_t *counts, size_t size, size_t traces, uint32_t tag, float *t,
                 uint32_t *tags);

  // For the kGroup bits from `first`, finds the partner in a range whose XOR has the largest |t|.
  void (*pair)(const Row *bits, size_t blocks, size_t traces, size_t first, size_t from, size_t to,
               float *t, uint32_t *partners);
};

extern const Kernels kPortable, kAvx2, kAvx512;
