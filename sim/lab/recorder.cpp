// Records power traces. tools/tessera/lab/recorder.py is the other side of this interface.
#include <algorithm>

#include "../soc/snapshot.h"
#include "probes.h"
#include "store_watch.h"
#include "vectors.h"

namespace {

// One run from the snapshot. Cycles count from the rise of the trigger pulse that is recorded.
struct Run {
  const uint8_t *seed;
  uint8_t *arena;  // copied to RAM before the run, and back after it
  uint64_t arena_offset, arena_bytes;
  uint64_t skipped_pulses;
  uint64_t first, cycles;
  uint64_t pulses_to_end;  // 0 stops after the last recorded cycle, 1 at the end of its pulse, ...
  uint64_t limit;
  int16_t *samples;        // [cycles][columns], or null
  uint32_t *values;        // [cycles][chosen probes], or null
  uint32_t *fingerprints;  // [all probes]
};

constexpr int64_t kHung = -1, kExited = -2;

struct Tap {
  const uint8_t *data;
  uint32_t mask, last;

  uint32_t read() const {
    uint32_t word;
    std::memcpy(&word, data, sizeof word);
    return word & mask;
  }
};

VECTORISED void count_toggles(Tap *__restrict taps, size_t count, int16_t *__restrict out) {
  for (size_t i = 0; i < count; ++i) {
    const uint32_t value = taps[i].read();
    out[i] = __builtin_popcount(value ^ taps[i].last);
    taps[i].last = value;
  }
}

VECTORISED void count_ones(const Tap *__restrict taps, size_t count, int16_t *__restrict out) {
  for (size_t i = 0; i < count; ++i) out[i] = __builtin_popcount(taps[i].read());
}

class Recorder {
 public:
  Recorder(Simulator &sim, bool weights)
      : probes(find_probes(sim.context, sim.ram)),
        sim_(sim),
        weights_(weights),
        stores_(StoreWatch::for_each_bank(sim.context, sim.ram)),
        fingerprints_(add_store_probes()) {
    start_.take(sim);
  }

  void choose(const uint32_t *chosen, size_t count) {
    taps_.clear();
    sums_.clear();
    for (size_t i = 0; i < count; ++i) {
      const Probe &probe = probes.at(chosen[i]);
      taps_.push_back({probe.data, ~0u >> (32 - 8 * probe.bytes), 0});
    }
  }

  void add_sum(const uint32_t *columns, size_t count) {
    sums_.emplace_back(columns, columns + count);
  }

  // Returns the length of the pulse, or 0 if the run stopped before its end was known.
  int64_t record(const Run &run) {
    start_.restore(sim_);
    sim_.ram.write(run.arena_offset, run.arena, run.arena_bytes);
    sim_.reseed(run.seed);
    deadline_ = sim_.cycle + run.limit;

    for (uint64_t pulse = 0; pulse < run.skipped_pulses; ++pulse) {
      if (!wait_for(true) || !wait_for(false)) return failure();
    }
    if (!wait_for(true)) return failure();
    const uint64_t rise = sim_.cycle;
    uint64_t fall = 0;
    const auto step = [&] {
      tick_watching_ram();
      if (!fall && !sim_.soc.trigger_o) fall = sim_.cycle;
    };

    for (uint64_t cycle = 0; cycle < run.first; ++cycle) step();
    for (StoreWatch &store : stores_) store.clear();
    fingerprints_.clear();
    fingerprints_.update();
    for (Tap &tap : taps_) tap.last = tap.read();
    for (uint64_t cycle = 0; cycle < run.cycles; ++cycle) {
      step();
      fingerprints_.update();
      if (run.samples) sample(run.samples + cycle * (taps_.size() + sums_.size()));
      for (size_t i = 0; run.values && i < taps_.size(); ++i) {
        run.values[cycle * taps_.size() + i] = taps_[i].read();
      }
    }
    fingerprints_.copy_to(run.fingerprints);

    for (uint64_t pulse = 0; pulse < run.pulses_to_end; ++pulse) {
      if ((pulse && !wait_for(true)) || !wait_for(false)) return failure();
      if (!fall) fall = sim_.cycle;
    }
    sim_.ram.read(run.arena_offset, run.arena, run.arena_bytes);
    return fall ? fall - rise : 0;
  }

  std::vector<Probe> probes;

 private:
  const std::vector<Probe> &add_store_probes() {
    for (const StoreWatch &store : stores_) probes.push_back(store.probe());
    return probes;
  }

  bool wait_for(bool level) {
    while (sim_.soc.trigger_o != level) {
      if (sim_.cycle >= deadline_ || sim_.soc.exited_o) return false;
      sim_.tick();
    }
    return true;
  }

  int64_t failure() const { return sim_.soc.exited_o ? kExited : kHung; }

  void tick_watching_ram() {
    for (StoreWatch &store : stores_) store.before_tick();
    sim_.tick();
    for (StoreWatch &store : stores_) store.after_tick(weights_);
  }

  void sample(int16_t *row) {
    if (weights_) {
      count_ones(taps_.data(), taps_.size(), row);
    } else {
      count_toggles(taps_.data(), taps_.size(), row);
    }
    int16_t *out = row + taps_.size();
    for (const auto &columns : sums_) {
      int sum = 0;
      for (uint32_t column : columns) sum += row[column];
      *out++ = sum;
    }
  }

  Simulator &sim_;
  const bool weights_;  // a sample counts the ones of a probe, not its toggles
  Snapshot start_;
  std::vector<StoreWatch> stores_;
  Fingerprints fingerprints_;
  std::vector<Tap> taps_;
  std::vector<std::vector<uint32_t>> sums_;
  uint64_t deadline_ = 0;
};

}  // namespace

#define RECORDER static_cast<Recorder *>(handle)

TESSERA_API void *lab_new(Simulator *sim, bool weights) { return new Recorder(*sim, weights); }
TESSERA_API void lab_delete(void *handle) { delete RECORDER; }
TESSERA_API size_t lab_probes(void *handle) { return RECORDER->probes.size(); }
TESSERA_API const char *lab_name(void *handle, size_t i) {
  return RECORDER->probes[i].name.c_str();
}
TESSERA_API int64_t lab_record(void *handle, const Run *run) { return RECORDER->record(*run); }

TESSERA_API void lab_choose(void *handle, const uint32_t *probes, size_t count) {
  RECORDER->choose(probes, count);
}

TESSERA_API void lab_add_sum(void *handle, const uint32_t *columns, size_t count) {
  RECORDER->add_sum(columns, count);
}
