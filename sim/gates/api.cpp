// The engine's C interface. tools/tessera/gates/engine.py is the other side.
#include <algorithm>

#include "folder.h"

#define GATES_API extern "C" __attribute__((visibility("default")))

namespace {

// The kernels that this machine can run, the fastest last
std::vector<const Kernels *> supported() {
  std::vector<const Kernels *> all{&kPortable};
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2")) all.push_back(&kAvx2);
  if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    all.push_back(&kAvx512);
  }
#endif
  return all;
}

// The traces of a comparison: so many of each class, in blocks of `rows` rows
struct Traces {
  Row *state;
  const Row *keys;
  uint64_t rows, traces, frozen;

  size_t blocks() const { return (traces + kHalf - 1) / kHalf; }
};

template <typename T>
const void *expose(const std::vector<T> &items, size_t *bytes) {
  *bytes = items.size() * sizeof(T);
  return items.data();
}

// Bit j of byte i becomes bit i of byte j.
uint64_t transpose(uint64_t x) {
  for (const auto &[shift, mask] : {std::pair<int, uint64_t>{7, 0x00aa00aa00aa00aa},
                                    {14, 0x0000cccc0000cccc},
                                    {28, 0x00000000f0f0f0f0}}) {
    const uint64_t swapped = (x ^ x >> shift) & mask;
    x ^= swapped ^ swapped << shift;
  }
  return x;
}

}  // namespace

// Returns the kernels so many places below the fastest. They begin with their name.
GATES_API const Kernels *gates_kernels(size_t slower) {
  const auto all = supported();
  return all[all.size() - 1 - std::min(slower, all.size() - 1)];
}

GATES_API Tables *gates_tables_new() { return new Tables; }
GATES_API void gates_tables_delete(Tables *tables) { delete tables; }
GATES_API void gates_tables_set(Tables *tables, const char *name, const void *data, size_t bytes) {
  tables->set(name, data, bytes);
}

GATES_API Folder *gates_folder_new(const Tables *tables) { return new Folder(*tables); }
GATES_API void gates_folder_delete(Folder *folder) { delete folder; }
GATES_API Window *gates_next(Folder *folder) { return folder->next().release(); }
GATES_API int32_t gates_status(Folder *folder) { return folder->status; }

GATES_API void gates_drive(Folder *folder, uint32_t net, bool value, uint32_t cycles) {
  folder->chip.drive(net, value);
  while (cycles--) folder->chip.step(kZero);
}

GATES_API const void *gates_lengths(Folder *folder, size_t *bytes) {
  return expose(folder->lengths, bytes);
}

GATES_API const void *gates_watched(Folder *folder, size_t *bytes) {
  return expose(folder->watched, bytes);
}

GATES_API const void *gates_verdicts(Folder *folder, size_t *bytes) {
  return expose(folder->glitches().verdicts, bytes);
}

GATES_API const void *gates_witnesses(Folder *folder, size_t *bytes) {
  return expose(folder->glitches().witnesses, bytes);
}

// These say where things are in the state after the last window; see Folder::locate.
GATES_API uint32_t gates_locate_broken(Folder *folder) {
  return folder->locate(folder->guesses.broken);
}

GATES_API uint32_t gates_locate_strayed(Folder *folder) {
  return folder->locate(folder->guesses.strayed);
}

GATES_API void gates_locate_nets(Folder *folder, uint32_t *out) {
  for (uint32_t net = 0; net < folder->chip.nets(); ++net)
    *out++ = folder->locate(folder->chip[net]);
}

GATES_API void gates_locate_words(Folder *folder, const uint32_t *words, size_t size,
                                  uint32_t *out) {
  for (size_t i = 0; i < size; ++i) {
    for (Lit cell : folder->chip.memory[words[i]]) *out++ = folder->locate(cell);
  }
}

GATES_API void gates_window_delete(Window *window) { delete window; }

GATES_API void gates_window_sizes(Window *window, uint64_t *out) {
  out[0] = window->rows, out[1] = window->counters;
  out[2] = window->operations.size() + window->planes.size() + 2 * window->stories.size();
}

GATES_API const void *gates_tests(Window *window, size_t *bytes) {
  return expose(window->tests, bytes);
}

GATES_API const void *gates_stories(Window *window, size_t *bytes) {
  return expose(window->stories, bytes);
}

// Fills the first rows of the state, which are zero, from inputs[class][trace][byte].
GATES_API void gates_spread(const Traces *traces, const uint8_t *inputs, size_t bytes) {
  for (size_t half = 0; half < 2; ++half) {
    for (size_t first = 0; first < traces->traces; first += 8) {
      const uint8_t *rows = inputs + (half * traces->traces + first) * bytes;
      const size_t count = std::min<size_t>(8, traces->traces - first);
      Row *out = traces->state + first / kHalf * traces->rows;
      for (size_t byte = 0; byte < bytes; ++byte) {
        uint64_t tile = 0;
        for (size_t i = 0; i < count; ++i) tile |= uint64_t(rows[i * bytes + byte]) << 8 * i;
        tile = transpose(tile);
        for (size_t bit = 0; bit < 8; ++bit) {
          reinterpret_cast<uint8_t *>(out++)[(half * kHalf + first % kHalf) / 8] = tile >> 8 * bit;
        }
      }
    }
  }
}

// Runs a window on every block. Pass says what the outputs are; those by trace have all blocks.
GATES_API void gates_run(const Kernels *kernels, const Window *window, const Traces *traces,
                         uint64_t *counts, double *sums, size_t powers, uint32_t *values,
                         Row *bits) {
  struct alignas(64) Slot : Row {};
  thread_local std::vector<Slot> slots;
  slots.resize(std::max<size_t>(slots.size(), window->slots));
  const size_t blocks = traces->blocks();
  for (size_t block = 0; block < blocks; ++block) {
    kernels->run(window->program(),
                 {traces->state + block * traces->rows, slots.data(), traces->keys + block,
                  traces->frozen != 0, std::min<size_t>(kHalf, traces->traces - block * kHalf),
                  powers, values ? blocks * kLanes : blocks, counts, sums,
                  values ? values + block * kLanes : nullptr, bits ? bits + block : nullptr});
  }
}

GATES_API void gates_screen(const Kernels *kernels, uint64_t *counts, size_t size, size_t traces,
                            uint32_t tag, float *t, uint32_t *tags) {
  kernels->screen(counts, size, traces, tag, t, tags);
}

// Pairs each group of bits from `first` to `end` with those from its `from` to its own end.
GATES_API void gates_pair(const Kernels *kernels, const Row *bits, size_t blocks, size_t traces,
                          size_t first, size_t end, const uint32_t *from, float *t,
                          uint32_t *partners) {
  for (size_t at = first; at < end; at += kGroup, t += kGroup, partners += kGroup) {
    kernels->pair(bits, blocks, traces, at, *from++, std::min(at + kGroup, end), t, partners);
  }
}
