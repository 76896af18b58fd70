#include "lanes.h"

namespace {

#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
#define INLINE inline __attribute__((always_inline))

// Wider vectors would pass through memory on a processor that lacks them.
typedef int32_t Few __attribute__((vector_size(16), may_alias));
typedef int32_t Half __attribute__((vector_size(32), may_alias));
typedef uint64_t FewWords __attribute__((vector_size(16), may_alias));
typedef uint64_t HalfWords __attribute__((vector_size(32), may_alias));

template <typename Vector, size_t kParts>
INLINE void evaluate_as(const Operation *at, const Operation *end, uint64_t *storage) {
  Vector *slots = reinterpret_cast<Vector *>(storage);
  for (; at != end; ++at) {
    const Operation each = *at;
    Vector out[kParts];
    for (size_t i = 0; i < kParts; ++i) {
      const Vector zero = slots[kParts * each.zero + i], one = slots[kParts * each.one + i];
      out[i] = zero ^ ((zero ^ one ^ each.invert) & slots[kParts * each.select + i]);
    }
    for (size_t i = 0; i < kParts; ++i) slots[kParts * each.out + i] = out[i];
  }
}

template <typename Vector, size_t kParts>
INLINE void transpose_as(uint64_t *block) {
  Vector *rows = reinterpret_cast<Vector *>(block);
  uint64_t low = 0xffffffff;
  for (size_t gap = 32; gap; gap /= 2, low ^= low << gap) {
    for (size_t row = 0; row < kBlock; row = (row + gap + 1) & ~gap) {
      for (size_t i = 0; i < kParts; ++i) {
        Vector &upper = rows[kParts * row + i], &lower = rows[kParts * (row + gap) + i];
        const Vector moved = (upper >> gap ^ lower) & low;
        upper ^= moved << gap;
        lower ^= moved;
      }
    }
  }
}

constexpr size_t kHalves = Lanes::kManyWords / 4;

FOR_EACH_PROCESSOR void evaluate(const Operation *first, const Operation *end, uint64_t *slots,
                                 size_t width) {
  if (width == Lanes::kFewWords) return evaluate_as<Few, 1>(first, end, slots);
  evaluate_as<Half, kHalves>(first, end, slots);
}

FOR_EACH_PROCESSOR void transpose_block(uint64_t *block, size_t width) {
  if (width == Lanes::kFewWords) return transpose_as<FewWords, 1>(block);
  transpose_as<HalfWords, kHalves>(block);
}

}  // namespace

// Memories lie an odd number of cache lines apart, so that one address is in many sets.
Lanes::Lanes(const Program &program, size_t runs, size_t memory_words)
    : width(runs <= 64 * kFewWords ? kFewWords : kManyWords),
      program_(program),
      stride_((memory_words + 31) / 32 * 32 + 16),
      storage_((program.slots + 8) * width),
      scratch_(width),
      slots_(storage_.data() + -reinterpret_cast<uintptr_t>(storage_.data()) % 64 / 8),
      memories_(new uint32_t[std::min(runs, count()) * stride_]) {
  std::fill_n(slot(1), width, ~uint64_t(0));
}

void Lanes::transpose(size_t first, size_t blocks) {
  for (size_t block = 0; block < blocks; ++block)
    transpose_block(slot(first + kBlock * block), width);
}

void Lanes::step(const Row &active) {
  const Operation *const first = program_.operations.data();
  size_t done = 0;
  for (const Program::Port &port : program_.reads) {
    evaluate(first + done, first + port.after, slots_, width);
    done = port.after;
    transpose(port.slot, 1);
    each(active, [&](size_t lane) {
      uint64_t &cell = word(port.slot, 0, lane);
      const uint32_t address = cell & port.address_mask;
      cell = address < port.words ? memory(lane)[port.first + address] : 0;
    });
    transpose(port.slot, 1);
  }
  evaluate(first + done, first + program_.operations.size(), slots_, width);
}
