// Folds a run of the chip into windows. A run is a list of phases, each of which lasts until the
// trigger changes. A trace that ends a phase early waits for the others with its clock stopped.
#pragma once

#include <memory>
#include <utility>

#include "window.h"

class Folder {
 public:
  enum Status : int32_t { kRunning, kDone, kHung, kFailed, kUneven };

  explicit Folder(const Tables &tables);

  // Returns the next window, or null when the run has ended.
  std::unique_ptr<Window> next();

  // Says where a literal is in the state: twice its row plus 2, or 0 for a constant; and plus 1 if
  // it is inverted.
  uint32_t locate(Lit x) const { return is_constant(x) ? x : 2 * graph[x >> 1].a + 2 + (x & 1); }

  const Glitches &glitches() const { return *observer_.glitches; }

  // In cycles, for the first pilot trace, and the least and the most of all
  struct Length {
    uint32_t first, least, most;
  };

  Graph graph;
  Guesses guesses;
  Chip chip;
  Status status = kRunning;
  std::vector<Length> lengths;

  // For each observed cycle and watched word: its value in the first pilot trace, and the bits in
  // which the pilot traces differ
  std::vector<uint32_t> watched;

 private:
  struct Settings {
    uint32_t trigger, failed;  // nets
    uint32_t cycle_limit, window_nodes;
  };
  // Its cycles from `first` to `end` are observed. With `last`, the run stops at `end`.
  struct Phase {
    uint32_t first, end, last;
  };

  void load_inputs(const Tables &tables);
  bool advance();
  void watch();
  std::vector<Window::Kept> assign_rows();
  void start_window(const std::vector<Window::Kept> &kept);

  template <typename Visit>
  void each_literal(Visit visit) {
    chip.each_literal(visit);
    visit(guesses.broken), visit(guesses.strayed);
  }

  const Settings settings_;
  const std::vector<Phase> phases_;
  const std::vector<std::array<uint32_t, 32>> watches_;
  Observer observer_;
  Lit level_;  // of the trigger in this phase
  uint32_t cycle_ = 0;
  uint32_t inherited_;  // the nodes of this window that are rows of the state
  Length length_{};
};
