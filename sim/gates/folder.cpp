#include "folder.h"

namespace {

// The slowest trace may take this many times as long as the fastest, and this many cycles more.
constexpr uint32_t kSlowest = 16, kGrace = 2000;

}  // namespace

Folder::Folder(const Tables &tables)
    : graph(tables.one<uint32_t>("pilot_words")),
      guesses{graph},
      chip(tables, guesses),
      settings_(tables.one<Settings>("run")),
      phases_(tables.get<Phase>("phases")),
      watches_(tables.get<std::array<uint32_t, 32>>("watches")),
      observer_(tables, guesses, chip),
      level_(chip[settings_.trigger]) {
  load_inputs(tables);
  inherited_ = graph.size();
  chip.settle();
}

// Each input is a byte of memory, whose bits are the next eight rows of the state.
void Folder::load_inputs(const Tables &tables) {
  const auto places = tables.get<uint32_t>("inputs");
  const auto pilot = tables.get<uint8_t>("pilot_inputs");
  for (uint32_t row = 0; row < 8 * places.size(); ++row) {
    const uint32_t input = row / 8, place = places[input];
    Word word = chip.memory[place / 4];
    word[8 * (place % 4) + row % 8] = graph.leaf({Graph::kRow, row, 0}, [&](size_t at) {
      uint64_t bits = 0;
      for (size_t i = 0; i < 64; ++i) {
        bits |= uint64_t(pilot[(64 * at + i) * places.size() + input] >> row % 8 & 1) << i;
      }
      return bits;
    });
    chip.memory.set(place / 4, word);
  }
}

std::unique_ptr<Window> Folder::next() {
  if (status != kRunning) return nullptr;
  std::vector<Window::Mark> marks{{inherited_, 0}, {uint32_t(graph.size()), 0}};
  const auto size = [&] {
    return graph.size() - inherited_ + observer_.samples.size() * 16 + marks.size() * 16;
  };
  // Each window costs as much to open as the nodes that it inherits.
  const size_t limit = settings_.window_nodes + 4 * inherited_;
  for (bool more = true; more && size() < limit;) {
    more = advance();
    marks.push_back({uint32_t(graph.size()), uint32_t(observer_.tests.size())});
  }
  const std::vector<Window::Kept> kept = assign_rows();
  auto window = std::make_unique<Window>(graph, observer_, marks, kept);
  start_window(kept);
  return window;
}

// Runs a cycle or ends a phase, and says whether the run goes on.
bool Folder::advance() {
  const Phase &phase = phases_[lengths.size()];
  Lit ended = chip[settings_.trigger] ^ level_;
  const Lit seems = graph.in_pilot(ended);
  if (seems == kOne || !chip.diverged()) ended = guesses.settle(ended);
  if (seems != kZero && !length_.least) length_.least = cycle_;
  if (graph.pilot(ended, 0) & 1 && !length_.first) length_.first = cycle_;

  const bool cut = phase.last && cycle_ >= phase.end;
  if (seems == kOne || cut) {
    length_.most = cycle_;
    lengths.push_back(std::exchange(length_, {}));
    cycle_ = 0, level_ ^= 1;
    chip.align();
    if (cut || lengths.size() == phases_.size()) status = kDone;
  } else if (graph.in_pilot(chip[settings_.failed]) != kZero) {
    status = kFailed;
  } else if (cycle_ >= settings_.cycle_limit) {
    status = kHung;
  } else if (length_.least && cycle_ > kSlowest * length_.least + kGrace) {
    status = kUneven;
  } else {
    // The way that an earlier call takes may depend on a secret, and is no matter here.
    guesses.following = phase.first < phase.end;
    chip.step(ended);
    if (phase.first <= cycle_ && cycle_ < phase.end) {
      if (watches_.empty()) {
        observer_.observe(lengths.size(), cycle_, cycle_ == phase.first);
      } else {
        watch();
      }
    }
    ++cycle_;
  }
  return status == kRunning;
}

void Folder::watch() {
  for (const auto &nets : watches_) {
    uint32_t value = 0, varying = 0;
    for (int bit = 0; bit < 32; ++bit) {
      const Lit x = chip[nets[bit]];
      value |= (graph.pilot(x, 0) & 1) << bit;
      varying |= uint32_t(!is_constant(x) && graph.in_pilot(x) == x) << bit;
    }
    watched.insert(watched.end(), {value, varying});
  }
}

// A node that came from the state keeps its row, and the others take rows that are no longer used.
std::vector<Window::Kept> Folder::assign_rows() {
  std::vector<Window::Kept> kept;
  std::vector<bool> seen(graph.size()), taken;
  each_literal([&](Lit x) {
    if (is_constant(x) || seen[x >> 1]) return;
    seen[x >> 1] = true;
    kept.push_back({x >> 1, graph[x >> 1].a});
    if (graph[x >> 1].kind != Graph::kRow) return;
    taken.resize(std::max<size_t>(taken.size(), kept.back().row + 1));
    taken[kept.back().row] = true;
  });
  uint32_t row = 0;
  for (Window::Kept &each : kept) {
    if (graph[each.node].kind == Graph::kRow) continue;
    while (row < taken.size() && taken[row]) ++row;
    each.row = row++;
  }
  return kept;
}

void Folder::start_window(const std::vector<Window::Kept> &kept) {
  const size_t words = graph.pilot_words();
  std::vector<uint64_t> pilot;
  std::vector<uint32_t> nodes;
  for (const Window::Kept &each : kept) {
    nodes.push_back(each.node);
    for (size_t word = 0; word < words; ++word) pilot.push_back(graph.pilot(2 * each.node, word));
  }
  std::vector<Lit> renamed(graph.size());
  observer_.clear(nodes);
  graph.clear();
  for (size_t i = 0; i < kept.size(); ++i) {
    renamed[kept[i].node] = graph.leaf({Graph::kRow, kept[i].row, 0},
                                       [&](size_t word) { return pilot[i * words + word]; });
  }
  inherited_ = graph.size();
  each_literal([&](Lit &x) { x = renamed[x >> 1] | (x & 1); });
}
