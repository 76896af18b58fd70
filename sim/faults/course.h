// The run without a fault, from which the others start and with which they are compared.
#pragma once

#include <algorithm>

#include "program.h"

// Runs start, and are compared, only in cycles that are multiples of this.
constexpr uint32_t kGrid = 16;

// The nets that say how a run goes, in the order of the table `signals`
enum Signal : size_t {
  kTrigger,
  kAdvance,
  kTrap,
  kExit,
  kDiffers,
  kMismatch,
  kResult,
  kSignals = kResult + 32
};

// The trigger starts at `level`. A run is over at its `last_edge`, and a0 counts at `result_edge`.
struct Plan {
  uint32_t level, result_edge, last_edge, limit;
};

struct Write {
  uint32_t cycle, word, before, after;
};

// Up to a cycle, and since the last such entry for the word, it is needed or not.
struct Need {
  uint32_t cycle, word, needed;
};

class Course {
 public:
  explicit Course(const Tables &tables)
      : row_words(blocks(tables.get<uint32_t>("flops").size() / 2)),
        words(tables.get<uint32_t>("words")),
        edges(tables.get<uint32_t>("edges")),
        writes(tables.get<Write>("written")),
        result(tables.one<uint32_t>("result")),
        states_(tables.get<uint64_t>("states")),
        live_(tables.get<uint64_t>("live")),
        all_(row_words, ~uint64_t(0)),
        needs_(tables.get<Need>("needs")),
        writes_to_(words.size(), by_word(writes)),
        needs_of_(words.size(), by_word(needs_)) {}

  uint32_t last_start() const { return kGrid * (states_.size() / row_words - 1); }
  const uint64_t *state(uint32_t cycle) const { return &states_[cycle / kGrid * row_words]; }

  // The flip-flops that matter from a cycle on. Without an analysis, all do.
  const uint64_t *live(uint32_t cycle) const {
    return live_.empty() ? all_.data() : &live_[cycle * row_words];
  }

  bool needs(uint32_t word, uint32_t cycle) const {
    const auto entries = needs_of_[word];
    const auto *next = first_from(entries, needs_, cycle);
    return live_.empty() || (next != entries.end() && needs_[*next].needed);
  }

  uint32_t word(uint32_t word, uint32_t cycle) const {
    const auto entries = writes_to_[word];
    const auto *next = first_from(entries, writes, cycle);
    return next == entries.begin() ? words[word] : writes[next[-1]].after;
  }

  size_t writes_before(uint32_t cycle) const {
    const auto earlier = [&](const Write &each) { return each.cycle < cycle; };
    return std::partition_point(writes.begin(), writes.end(), earlier) - writes.begin();
  }

  uint32_t edges_before(uint32_t cycle) const {
    return std::lower_bound(edges.begin(), edges.end(), cycle) - edges.begin();
  }

  const size_t row_words;
  const std::vector<uint32_t> words, edges;
  const std::vector<Write> writes;
  const uint32_t result;

 private:
  template <typename Entry>
  static std::vector<Lists::Entry> by_word(const std::vector<Entry> &entries) {
    std::vector<Lists::Entry> keyed;
    for (const Entry &each : entries) keyed.push_back({each.word, uint32_t(keyed.size())});
    return keyed;
  }

  template <typename Entry>
  static const uint32_t *first_from(Lists::Span span, const std::vector<Entry> &entries,
                                    uint32_t cycle) {
    const auto earlier = [&](uint32_t index) { return entries[index].cycle < cycle; };
    return std::partition_point(span.begin(), span.end(), earlier);
  }

  const Row states_, live_, all_;
  const std::vector<Need> needs_;
  const Lists writes_to_, needs_of_;
};
