// The vector code. It is compiled once for each instruction set, with KERNELS as its name, so it
// must use no inline function that the other files share.
#include "program.h"
#include "random.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

namespace {

#if defined(__AVX512VPOPCNTDQ__)
#define VECTOR_BYTES 64
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#else
#define VECTOR_BYTES 16
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#endif

typedef uint64_t Vector __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
typedef uint32_t Lanes __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
constexpr size_t kWords = VECTOR_BYTES / 8, kVectors = kRowWords / kWords;

// `ones` counts bits in small fields, of which half a row's can be added up. `widen` then gives
// the count of each word.
#if defined(__AVX512VPOPCNTDQ__)
constexpr char kName[] = "AVX-512";
inline Vector ones(Vector x) { return Vector(_mm512_popcnt_epi64(__m512i(x))); }
inline Vector widen(Vector x) { return x; }
#elif defined(__AVX2__)
constexpr char kName[] = "AVX2";
inline Vector ones(Vector x) {
  constexpr uint64_t kLow = 0x0302020102010100, kHigh = 0x0403030203020201;
  const auto of = [](Vector nibbles) {
    const Vector table = {kLow, kHigh, kLow, kHigh};
    return Vector(_mm256_shuffle_epi8(__m256i(table), __m256i(nibbles & 0x0f0f0f0f0f0f0f0f)));
  };
  return of(x) + of(x >> 4);
}
inline Vector widen(Vector x) { return Vector(_mm256_sad_epu8(__m256i(x), __m256i{})); }
#elif defined(__ARM_NEON)
constexpr char kName[] = "NEON";
inline Vector ones(Vector x) { return Vector(vcntq_u8(uint8x16_t(x))); }
inline Vector widen(Vector x) {
  return Vector(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(uint8x16_t(x)))));
}
#else
constexpr char kName[] = "portable";
inline Vector ones(Vector x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  return (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
}
inline Vector widen(Vector x) {
  x = (x & 0x00ff00ff00ff00ff) + (x >> 8 & 0x00ff00ff00ff00ff);
  x += x >> 16;
  return (x + (x >> 32)) & 0xffff;
}
#endif

inline Vector *vectors(Row &row) { return reinterpret_cast<Vector *>(&row); }
inline const Vector *vectors(const Row &row) { return reinterpret_cast<const Vector *>(&row); }

inline void copy(Row &to, const Row &from) {
  for (size_t i = 0; i < kVectors; ++i) vectors(to)[i] = vectors(from)[i];
}

// Counts the ones of a row, given vector by vector. The second half's are in the high 32 bits.
template <typename Part>
inline Vector count(Part part) {
  Vector halves[2] = {};
#pragma GCC unroll 16
  for (size_t i = 0; i < kVectors; ++i) halves[2 * i / kVectors] += ones(part(i));
  return widen(halves[0]) + (widen(halves[1]) << 32);
}

// Returns the totals of `n` counts, spread over the lanes in their order.
template <size_t n, typename Count>
__attribute__((always_inline)) inline Vector totals(Count &of, size_t first) {
  if constexpr (n == 1) {
    return of(first);
  } else {
    const Vector a = totals<n / 2>(of, first), b = totals<n / 2>(of, first + n / 2);
    return __builtin_shufflevector(a, b, EVEN_LANES) + __builtin_shufflevector(a, b, ODD_LANES);
  }
}

template <typename Count>
__attribute__((always_inline)) inline void add_counts(uint64_t *counts, size_t size, Count of) {
  for (size_t at = 0; at < size; at += kWords) {
    *reinterpret_cast<Vector *>(counts + at) += totals<kWords>(of, at);
  }
}

// Computes a gate without a branch on its kind, and counts the result.
__attribute__((always_inline)) inline Vector compute(const Operation &gate, Row *slots) {
  static constexpr uint64_t kAll = ~uint64_t(0);
  static constexpr uint64_t kTerms[8][4] = {
      {}, {kAll}, {}, {kAll, kAll}, {}, {}, {0, kAll, kAll}, {kAll, kAll, kAll}};
  const uint64_t *terms = kTerms[gate.out & 7];
  const Vector *a = vectors(slots[gate.a]), *b = vectors(slots[gate.b]);
  Vector *out = vectors(slots[gate.out >> 3]);
  return count([&, ab = terms[0], as = terms[1], bs = terms[2]](size_t i) {
    return out[i] = (a[i] & ((b[i] & ab) ^ as)) ^ (b[i] & bs);
  });
}

void expand(const Number &number, const uint32_t *planes, const Row *slots, uint32_t *values) {
  constexpr size_t kAtOnce = 2 * kWords;
  Lanes position;
  for (size_t i = 0; i < kAtOnce; ++i) position[i] = 1u << i;
  uint32_t inverted = 0;
  for (uint32_t bit = 0; bit < number.bits; ++bit) inverted |= (planes[bit] & 1) << bit;
  for (size_t word = 0; word < kRowWords; ++word) {
    Lanes parts[64 / kAtOnce] = {};
    for (uint32_t bit = 0; bit < number.bits; ++bit) {
      const uint64_t plane = slots[planes[bit] >> 1].words[word];
#pragma GCC unroll 16
      for (size_t i = 0; i < 64 / kAtOnce; ++i) {
        parts[i] |= Lanes((position & uint32_t(plane >> kAtOnce * i)) != 0) & 1u << bit;
      }
    }
    for (size_t i = 0; i < 64 / kAtOnce; ++i) {
      *reinterpret_cast<Lanes *>(values + 64 * word + kAtOnce * i) =
          (parts[i] ^ inverted) + uint32_t(number.offset);
    }
  }
}

void add_powers(const uint32_t *values, size_t size, size_t powers, double *sums) {
  double terms[kHalf], squares[kHalf];
  for (size_t i = 0; i < size; ++i) terms[i] = int32_t(values[i]), squares[i] = terms[i] * terms[i];
  for (size_t power = 0; power < powers; power += 2) {
    double odd = 0, even = 0;
#pragma omp simd reduction(+ : odd, even)
    for (size_t i = 0; i < size; ++i) {
      odd += terms[i];
      even += terms[i] * int32_t(values[i]);
      terms[i] *= squares[i];
    }
    sums[power] += odd, sums[power + 1] += even;
  }
}

void take(const Program &program, size_t index, const Pass &pass) {
  const Number &number = program.numbers[index];
  const uint32_t *planes = program.planes + number.first;
  if (pass.bits) {
    copy(pass.bits[index * pass.stride], pass.slots[planes[0] >> 1]);
  } else if (pass.values) {
    expand(number, planes, pass.slots, pass.values + index * pass.stride);
  } else if (pass.sums) {
    uint32_t values[kLanes];
    expand(number, planes, pass.slots, values);
    for (size_t half = 0; half < 2; ++half) {
      add_powers(values + half * kHalf, pass.traces, pass.powers,
                 pass.sums + (2 * index + half) * pass.powers);
    }
  }
}

void run(const Program &program, const Pass &pass) {
  Row used, *const slots = pass.slots;
  for (size_t word = 0; word < kRowWords; ++word) {
    const size_t first = 64 * word % kHalf, left = pass.traces > first ? pass.traces - first : 0;
    used.words[word] = left >= 64 ? ~uint64_t(0) : (uint64_t(1) << left) - 1;
    slots[kZeroSlot].words[word] = 0;
  }
  for (const Move &load : program.loads) copy(slots[load.slot], pass.state[load.row]);

  const Draw *draw = program.draws;
  const Operation *next = program.operations;
  uint64_t *counts = pass.counts;
  size_t number = 0;
  for (const Cycle &cycle : program.cycles) {
    for (const Draw *end = draw + cycle.draws; draw < end; ++draw) {
      for (size_t i = 0; i < kVectors; ++i) {
        const Vector bits = random_bits(vectors(*pass.keys)[i], draw->number);
        vectors(slots[draw->slot])[i] = (pass.frozen ? -(bits & 1) : bits) & vectors(used)[i];
      }
    }
    if (cycle.counted) {
      add_counts(counts, cycle.gates, [=](size_t i) { return compute(next[i], slots); });
      counts += cycle.gates, next += cycle.gates;
    } else {
      for (const Operation *end = next + cycle.gates; next < end; ++next) compute(*next, slots);
    }
    for (const size_t end = number + cycle.numbers; number < end; ++number) {
      take(program, number, pass);
    }
  }
  for (const Move &store : program.stores) copy(pass.state[store.row], slots[store.slot]);
}

// Welch's t for two classes of n bits. Different constants get `statistics.CERTAIN`.
inline float welch(uint64_t counts, float n) {
  const float one = int32_t(counts), other = int32_t(counts >> 32);
  const float difference = int32_t(counts) - int32_t(counts >> 32);
  const float spread = one * (n - one) + other * (n - other);
  return spread > 0 ? difference * __builtin_sqrtf(n / spread) : difference / n * 1e6f;
}

inline void keep_larger(float found, uint32_t tag, float &t, uint32_t &kept_tag) {
  const bool larger = __builtin_fabsf(found) > __builtin_fabsf(t);
  t = larger ? found : t;
  kept_tag = larger ? tag : kept_tag;
}

void screen(uint64_t *counts, size_t size, size_t traces, uint32_t tag, float *t, uint32_t *tags) {
  const float n = traces;
#pragma omp simd
  for (size_t i = 0; i < size; ++i) {
    keep_larger(welch(counts[i], n), tag, t[i], tags[i]);
    counts[i] = 0;
  }
}

void pair(const Row *bits, size_t blocks, size_t traces, size_t first, size_t from, size_t to,
          float *t, uint32_t *partners) {
  const float n = traces;
  for (size_t partner = from; partner < to; ++partner) {
    Vector sums[kGroup] = {};
    for (size_t block = 0; block < blocks; ++block) {
      const Vector *b = vectors(bits[partner * blocks + block]);
#pragma GCC unroll 8
      for (size_t i = 0; i < kGroup; ++i) {
        const Vector *a = vectors(bits[(first + i) * blocks + block]);
        sums[i] += count([=](size_t at) { return a[at] ^ b[at]; });
      }
    }
    uint64_t counts[kGroup] = {};
    add_counts(counts, kGroup, [&](size_t i) { return sums[i]; });
#pragma omp simd
    for (size_t i = 0; i < kGroup; ++i)
      keep_larger(welch(counts[i], n), partner, t[i], partners[i]);
  }
}

}  // namespace

extern const Kernels KERNELS = {kName, run, screen, pair};
