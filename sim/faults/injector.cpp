// Injects faults into a running SoC. tools/tessera/faults/injector.py is the other side of this.
#include <algorithm>

#include "../soc/snapshot.h"
#include "checker.h"
#include "probes.h"

// Verilator's own pass that makes all logic follow from the flip-flops. A release has one of these.
__attribute__((weak)) void Vboard___024root___eval_settle(Vboard___024root *);
__attribute__((weak)) bool Vboard___024root___eval_stl(Vboard___024root *, CData first);

namespace {

// In a cycle, if (value & guard) == expected, then value = (value & keep) ^ flip.
// The cells after the last signal are the words of RAM.
struct Poke {
  uint32_t cycle, cell, guard, expected, keep, flip;
};

enum Ending : int { kFinished, kRejoined, kTrapped, kHung, kMismatched };

constexpr uint64_t kMostSnapshots = 256, kLeastInterval = 64;
// The harness stores a return value within so many cycles of the trigger's fall.
constexpr uint64_t kCallerCycles = 100;

// Cycles count from the rise of the trigger for the call under test.
class Injector {
 public:
  explicit Injector(Simulator &sim) : cells(find_probes(sim.context, sim.ram)), sim_(sim) {
    start_.take(sim);
  }

  // Runs without a fault, from the state that the injector was given. Returns the cycles, or 0.
  uint64_t prepare(const uint8_t *arena, uint64_t offset, uint64_t bytes, const uint8_t *seed,
                   uint64_t skipped_calls, uint64_t calls, uint64_t limit) {
    start_.restore(sim_);
    sim_.ram.write(offset, arena, bytes);
    sim_.reseed(seed);
    for (uint64_t edge = 0; edge <= 2 * skipped_calls; ++edge) {
      while (sim_.soc.trigger_o == edge % 2) {
        if (!limit-- || sim_.tracer.trapping()) return 0;
        sim_.tick();
      }
    }
    settle();
    sim_.cycle = 0;
    calls_ = calls;
    limit_ = limit;
    snapshots_.assign(1, {});
    snapshots_[0].state.take(sim_);
    interval_ = ~0ull;
    if (run(nullptr, 0, nullptr) != kFinished) return 0;

    const uint64_t cycles = sim_.cycle;
    clean_result_ = result;
    interval_ = std::max(kLeastInterval, cycles / kMostSnapshots + 1);
    limit_ = 2 * cycles + 1000;
    for (resume(0); falls_ < calls_; step()) {
      if (sim_.cycle && sim_.cycle % interval_ == 0) {
        snapshots_.push_back({{}, falls_, result});
        snapshots_.back().state.take(sim_);
      }
    }
    return cycles;
  }

  // Writes some cells' values in each cycle of the run without a fault.
  void watch(const uint32_t *chosen, size_t count, uint32_t *values) {
    for (resume(0); falls_ < calls_; step()) {
      for (size_t i = 0; i < count; ++i) *values++ = read(chosen[i]);
    }
  }

  // Returns a cell's value in the cycle after a poke.
  uint32_t after(const Poke &poke, uint32_t cell) {
    for (resume(poke.cycle / interval_); sim_.cycle < poke.cycle;) step();
    if (apply(poke)) settle();
    step();
    return read(cell);
  }

  // The pokes are in the order of their cycles. With waveforms, the run always goes to its end.
  Ending run(const Poke *pokes, size_t count, const char *waves) {
    resume(count ? pokes->cycle / interval_ : 0);
    if (waves) sim_.write_waves(waves);
    const uint64_t first = sim_.cycle;
    Ending ending = kFinished;
    for (const Poke *end = pokes + count; falls_ < calls_ && ending == kFinished;) {
      bool changed = false;
      for (; pokes != end && pokes->cycle == sim_.cycle; ++pokes) changed |= apply(*pokes);
      if (changed) settle();
      if (sim_.tracer.trapping() || sim_.soc.exited_o) {
        ending = checker_.objects() ? kMismatched : kTrapped;
      } else if (sim_.cycle >= limit_) {
        ending = kHung;
      } else if (count && pokes == end && !waves && rejoined()) {
        ending = kRejoined;
      } else {
        step();
      }
    }
    if (count && ending == kFinished && result != clean_result_ && caller_is_stopped()) {
      ending = kMismatched;
    }
    simulated = sim_.cycle - first;
    return ending;
  }

  const std::vector<Probe> cells;
  uint32_t result = 0;     // of the call under test
  uint64_t simulated = 0;  // cycles of the last run

 private:
  struct Checkpoint {
    Snapshot state;
    uint64_t falls;
    uint32_t result;
  };

  void resume(size_t index) {
    const Checkpoint &from = snapshots_.at(index);
    from.state.restore(sim_);
    falls_ = from.falls;
    result = from.result;
  }

  bool rejoined() const {
    const size_t index = sim_.cycle / interval_;
    if (sim_.cycle % interval_ || index >= snapshots_.size()) return false;
    const Checkpoint &clean = snapshots_[index];
    return clean.falls == falls_ && clean.result == result && clean.state.matches(sim_);
  }

  // Harts that are still redundant after the call compare its return value when it is used.
  bool caller_is_stopped() {
    for (uint64_t cycle = 0; checker_.exists() && cycle < kCallerCycles; ++cycle, sim_.tick()) {
      if (sim_.tracer.trapping()) return checker_.objects();
    }
    return false;
  }

  void step() {
    const bool high = sim_.soc.trigger_o;
    sim_.tick();
    if (high && !sim_.soc.trigger_o && falls_++ == 0) result = *a0_;
  }

  void settle() {
    if (Vboard___024root___eval_settle) return Vboard___024root___eval_settle(sim_.soc.rootp);
    for (bool first = true; Vboard___024root___eval_stl(sim_.soc.rootp, first);) first = false;
  }

  std::pair<void *, size_t> locate(uint32_t cell) const {
    if (cell >= cells.size()) return {&sim_.ram.word((cell - cells.size()) % sim_.ram.words()), 4};
    return {const_cast<uint8_t *>(cells[cell].data), cells[cell].bytes};
  }

  uint32_t read(uint32_t cell) const {
    uint32_t value = 0;
    const auto [data, bytes] = locate(cell);
    std::memcpy(&value, data, bytes);
    return value;
  }

  bool apply(const Poke &poke) {
    uint32_t value = read(poke.cell);
    if ((value & poke.guard) != poke.expected) return false;
    value = (value & poke.keep) ^ poke.flip;
    const auto [data, bytes] = locate(poke.cell);
    std::memcpy(data, &value, bytes);
    return true;
  }

  Simulator &sim_;
  // The even bank starts at x2.
  const uint32_t *const a0_ =
      find_signal<uint32_t>(sim_.context, "u_core.u_lane.g_bank[0].u_bank", "registers_q") + 4;
  const Checker checker_{sim_.context};
  uint32_t clean_result_ = 0;
  Snapshot start_;
  std::vector<Checkpoint> snapshots_;
  uint64_t interval_ = 1, limit_ = 0, calls_ = 0, falls_ = 0;
};

}  // namespace

#define INJECTOR static_cast<Injector *>(handle)

TESSERA_API void *fault_new(Simulator *sim) { return new Injector(*sim); }
TESSERA_API void fault_delete(void *handle) { delete INJECTOR; }
TESSERA_API size_t fault_cells(void *handle) { return INJECTOR->cells.size(); }
TESSERA_API unsigned fault_bits(void *handle, size_t i) { return INJECTOR->cells[i].bits; }
TESSERA_API int32_t fault_result(void *handle) { return INJECTOR->result; }
TESSERA_API uint64_t fault_simulated(void *handle) { return INJECTOR->simulated; }

TESSERA_API const char *fault_name(void *handle, size_t i) {
  return INJECTOR->cells[i].name.c_str();
}

TESSERA_API uint64_t fault_prepare(void *handle, const uint8_t *arena, uint64_t offset,
                                   uint64_t bytes, const uint8_t *seed, uint64_t skipped_calls,
                                   uint64_t calls, uint64_t limit) {
  return INJECTOR->prepare(arena, offset, bytes, seed, skipped_calls, calls, limit);
}

TESSERA_API void fault_watch(void *handle, const uint32_t *cells, size_t count, uint32_t *values) {
  INJECTOR->watch(cells, count, values);
}

TESSERA_API uint32_t fault_after(void *handle, const void *poke, uint32_t cell) {
  return INJECTOR->after(*static_cast<const Poke *>(poke), cell);
}

TESSERA_API int fault_run(void *handle, const void *pokes, size_t count, const char *waves) {
  return INJECTOR->run(static_cast<const Poke *>(pokes), count, waves);
}
