// Runs with faults, each in a lane of its own and at a cycle of its own.
//
// On the grid, a lane whose run is over takes the next. A run is also over once it agrees with the
// fault-free one in all that is needed, or equals an earlier run, whose outcome it then shares.
#pragma once

#include <map>

#include "course.h"
#include "lanes.h"

// In a cycle, value = (value & keep) ^ flip. The targets after the flip-flops are words of memory.
struct Poke {
  uint32_t cycle, target, keep, flip;
};

// Its pokes are in the order of their cycles. The last cycle's are repeated until the pipeline has
// advanced `span` times.
struct Run {
  uint32_t first_poke, end_poke, span;
};

// tools/tessera/gates/faults.py has the first five.
enum Ending : uint32_t {
  kFinished,
  kRejoined,
  kTrapped,
  kHung,
  kMismatched,
  kWaiting,
  kMerged,
  kUntied
};

// `output` numbers its copy of the observed words or, if it merged, the other run.
struct Outcome {
  uint32_t ending, result, cycle, simulated, output, strayed;
};

struct Batch {
  const std::vector<Run> runs;
  const std::vector<Poke> pokes;
  const volatile uint8_t *const stopped;
  std::vector<Outcome> outcomes;
  std::vector<uint32_t> outputs;
};

// All that a caller may want of the first few runs, cycle by cycle
struct Recording {
  bool every_state;
  Row watched, states, varying, last_state;
  std::vector<Write> writes;
  std::vector<uint32_t> edges, last_words;
};

class Runs {
 public:
  // With a `recording`, the `chosen` runs begin together and are never cut short.
  Runs(const Tables &tables, const Logic &logic, const Course &course, Batch &batch,
       std::vector<uint32_t> chosen, Recording *recording);

  void run();

 private:
  struct Lane {
    uint32_t run, poke, span, edges, result, strayed;
    uint32_t start, offset;  // its first cycle, and how far it is ahead of the clock
    uint32_t lingering;      // the cycle at which a finished run's caller is done, or 0
    size_t writes;           // those of the fault-free run that its memory began with
    bool used;
    std::vector<uint32_t> touched;
    std::vector<bool> is_touched;
  };
  using Digest = std::pair<uint64_t, uint64_t>;

  uint32_t cycle(const Lane &lane) const { return clock_ + lane.offset; }
  bool signal(Signal which, size_t lane) { return lanes_.bit(program_.watch_slot + which, lane); }

  bool serve();
  void load(size_t lane, uint32_t run);
  void compare(size_t lane);
  template <typename Visit>
  bool each_difference(size_t lane, Visit visit);
  void poke(size_t lane);
  void apply(size_t lane, const Poke &poke);
  void store(size_t lane, uint32_t word, uint32_t value);
  void follow_events();
  void follow(size_t lane);
  void end(size_t lane, Ending ending);
  void keep_outputs(size_t lane);
  void record_state();
  void record_watched();

  const Course &course_;
  Batch &batch_;
  const std::vector<uint32_t> chosen_, observed_;
  const std::vector<uint8_t> writable_;
  Recording *const recording_;
  const Plan plan_;
  const size_t flops_, watched_blocks_;
  const bool checked_;
  const Program program_;
  Lanes lanes_;
  std::vector<Lane> all_;
  Row active_, levels_, holding_;
  std::array<std::vector<uint32_t>, kGrid> due_;  // the lanes to poke in each cycle
  std::map<Digest, uint32_t> seen_;
  size_t next_ = 0;
  uint32_t clock_ = 0;
};
