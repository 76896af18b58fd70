// Turns what a cycle changed into tests. A test that is the same expression as an earlier one is an
// alias, and one that is a constant is the same in all traces: no other is dropped.
#pragma once

#include <optional>
#include <unordered_set>

#include "glitches.h"

// `cycle` counts from the start of a phase, and `result` says where the window leaves its result.
struct Test {
  uint32_t result;
  int32_t cycle;
};

// Where a test was seen: a net, or a group of them. The toggle of a net replaced a value that came
// in cycle `since`, and for its value `since` is `cycle`.
struct Sighting {
  uint32_t where;
  int32_t cycle, since;
};

// `first` is the best named of the earliest sightings, and `best` that of all. `steered` is the
// first cycle in which it was seen on a net that steers the program, or -1.
struct Story {
  uint32_t phase;
  int32_t steered;
  Sighting first, best;
};

// A number in each trace: `offset`, plus the bits `planes[first]` upwards
struct Sample {
  uint32_t first, bits;
  int32_t offset;
};

class Observer {
 public:
  enum Mode : uint32_t {
    kCounts,   // how often each net is 1, and how often it toggles
    kBits,     // the same bits, trace by trace
    kValues,   // the value of each group of nets
    kToggles,  // how many nets of each group toggle
    kWeights,  // how many are 1
  };

  Observer(const Tables &tables, Guesses &guesses, const Chip &chip);

  // `opening` says that the cycle before was not observed.
  void observe(uint32_t phase, int32_t cycle, bool opening);
  // The graph is about to start its next window with these nodes.
  void clear(const std::vector<uint32_t> &kept);

  const Mode mode;
  std::vector<Test> tests;  // with kCounts, `result` is a node until the window is laid out
  std::vector<Story> stories;
  std::vector<Sample> samples;
  std::vector<Lit> planes;
  std::optional<Glitches> glitches;  // which chooses the bits to count, if there are `fixed_words`

 private:
  struct Settings {
    Mode mode;
    uint32_t explain;  // keep the stories
    uint32_t every;    // sample every group in every cycle, aliases and constants too
    int32_t spacing;   // a bit is tested again if it comes back so many cycles later
  };
  // Of several names for a test, the lowest `rank` is the best.
  struct Net {
    enum Probe : uint8_t { kNone, kValue, kBoth, kIfUsed } probe;
    uint8_t rank, steers;
  };

  void observe_nets(bool opening);
  void observe_used();
  void see(Lit bit, uint32_t net, int32_t since);
  void observe_groups(bool opening);
  void sample(uint32_t group);
  int32_t add_up(std::vector<Lit> &bits);
  void add_test(uint32_t result, Sighting sighting);

  Graph &graph_;
  const Chip &chip_;
  const Settings settings_;
  const std::vector<Net> nets_;
  const Lists members_, groups_;

  uint64_t earlier_tests_ = 0;
  uint32_t phase_ = 0;
  int32_t cycle_ = 0;
  std::vector<uint32_t> test_of_;    // by node, counted from 1
  std::vector<uint32_t> change_of_;  // by net, counted from 1
  std::vector<bool> used_;           // by node: whether a gate of the chip has read it
  std::vector<uint8_t> touched_;     // by group
  std::unordered_set<std::string> sampled_;
  std::vector<Lit> bits_;
};
