#include "observer.h"

#include <algorithm>

namespace {

std::vector<Lists::Entry> by_item(std::vector<Lists::Entry> entries) {
  for (Lists::Entry &entry : entries) std::swap(entry.key, entry.item);
  return entries;
}

size_t count_keys(const std::vector<Lists::Entry> &entries) {
  size_t keys = 0;
  for (const Lists::Entry &entry : entries) keys = std::max<size_t>(keys, entry.key + 1);
  return keys;
}

}  // namespace

Observer::Observer(const Tables &tables, Guesses &guesses, const Chip &chip)
    : mode(tables.one<Settings>("observer").mode),
      graph_(guesses.graph),
      chip_(chip),
      settings_(tables.one<Settings>("observer")),
      nets_(tables.get<Net>("nets")),
      members_(count_keys(tables.get<Lists::Entry>("groups")), tables.get<Lists::Entry>("groups")),
      groups_(chip.nets(), by_item(tables.get<Lists::Entry>("groups"))),
      change_of_(chip.nets()),
      touched_(members_.keys()) {
  if (tables.get<uint32_t>("fixed_words").empty()) return;
  glitches.emplace(tables, guesses, chip, [this](Lit bit, uint32_t net) {
    see(bit, net, cycle_);
    return earlier_tests_ + test_of_[bit >> 1] - 1;
  });
}

void Observer::clear(const std::vector<uint32_t> &kept) {
  if (glitches) glitches->rename(kept);
  earlier_tests_ += tests.size();
  tests.clear(), stories.clear(), samples.clear(), planes.clear();
  test_of_.clear(), sampled_.clear(), used_.clear();
}

void Observer::observe(uint32_t phase, int32_t cycle, bool opening) {
  phase_ = phase, cycle_ = cycle;
  if (glitches) {
    glitches->observe(phase, cycle, opening);
  } else if (mode <= kBits) {
    observe_nets(opening);
  } else {
    observe_groups(opening);
  }
}

// A random bit that no gate reads says nothing of a secret, alone or with any other bit.
void Observer::observe_used() {
  const uint32_t known = used_.size();
  used_.resize(graph_.size());
  for (uint32_t node = known; node < graph_.size(); ++node) {
    if (graph_[node].is_gate()) used_[graph_[node].a] = used_[graph_[node].b] = true;
    if (graph_[node].kind == Graph::kRow) used_[node] = true;
  }
  for (const Chip::Change &change : chip_.changes()) {
    const Lit now = chip_[change.net];
    if (nets_[change.net].probe != Net::kIfUsed || !used_[now >> 1]) continue;
    see(now, change.net, cycle_);
    if (used_[change.before >> 1]) see(graph_.differ(now, change.before), change.net, cycle_ - 1);
  }
}

void Observer::observe_nets(bool opening) {
  if (mode == kBits) observe_used();
  const auto probed = [&](uint32_t net) {
    return nets_[net].probe == Net::kValue || nets_[net].probe == Net::kBoth;
  };
  for (uint32_t net = 0; opening && net < chip_.nets(); ++net) {
    if (probed(net)) see(chip_[net], net, cycle_);
  }
  for (const Chip::Change &change : chip_.changes()) {
    const Lit now = chip_[change.net];
    if (is_constant(now | change.before) || !probed(change.net)) continue;
    see(now, change.net, cycle_);
    // A toggle from or to a constant is a value, which was tested when it came.
    const bool is_value =
        is_constant(change.before) || (is_constant(now) && !opening && mode == kCounts);
    if (nets_[change.net].probe == Net::kBoth && !is_value) {
      see(graph_.differ(now, change.before), change.net, cycle_ - (chip_.clock() - change.since));
    }
  }
  if (mode == kBits) used_.resize(graph_.size());
}

void Observer::see(Lit bit, uint32_t net, int32_t since) {
  if (is_constant(bit)) return;
  if (bit >> 1 >= test_of_.size()) test_of_.resize(graph_.size() + 4096);
  uint32_t &test = test_of_[bit >> 1];
  const Sighting sighting{net, cycle_, since};
  if (!test || (mode == kBits && std::abs(cycle_ - tests[test - 1].cycle) > settings_.spacing)) {
    add_test(mode == kCounts ? bit >> 1 : samples.size(), sighting);
    test = tests.size();
    if (mode == kBits) {
      samples.push_back({uint32_t(planes.size()), 1, 0});
      planes.push_back(bit & ~1u);
    }
  }
  if (!settings_.explain) return;
  Story &story = stories[test - 1];
  if (story.phase != phase_) return;
  if (nets_[net].steers && story.steered < 0) story.steered = cycle_;
  const auto beats = [&](const Sighting &other) {
    return nets_[net].rank < nets_[other.where].rank;
  };
  // A gate ahead of a flip-flop toggles a cycle before it.
  if (cycle_ <= tests[test - 1].cycle + 1 && beats(story.first)) story.first = sighting;
  if (beats(story.best)) story.best = sighting;
}

inline void Observer::add_test(uint32_t result, Sighting sighting) {
  tests.push_back({result, cycle_});
  if (settings_.explain) stories.push_back({phase_, -1, sighting, sighting});
}

void Observer::observe_groups(bool opening) {
  const std::vector<Chip::Change> &changes = chip_.changes();
  for (uint32_t index = 0; index < changes.size(); ++index) {
    const uint32_t net = changes[index].net;
    change_of_[net] = index + 1;
    if (is_constant(chip_[net] | changes[index].before)) continue;
    for (uint32_t group : groups_[net]) touched_[group] = true;
  }
  for (uint32_t group = 0; group < touched_.size(); ++group) {
    if (touched_[group] || opening || settings_.every) sample(group);
    touched_[group] = false;
  }
  for (const Chip::Change &change : changes) change_of_[change.net] = 0;
}

void Observer::sample(uint32_t group) {
  int32_t offset = 0, since = cycle_;
  bits_.clear();
  for (uint32_t net : members_[group]) {
    Lit bit = chip_[net];
    if (mode == kToggles && nets_[net].probe != Net::kValue) {
      if (!change_of_[net]) continue;
      const Chip::Change &change = chip_.changes()[change_of_[net] - 1];
      if (!is_constant(change.before)) since = cycle_ - (chip_.clock() - change.since);
      bit = graph_.differ(bit, change.before);
    }
    if (mode == kValues || !is_constant(bit)) {
      bits_.push_back(bit);
    } else {
      offset += bit;
    }
  }
  if (mode != kValues) std::sort(bits_.begin(), bits_.end());
  if (!settings_.every) {
    const std::string key(reinterpret_cast<char *>(bits_.data()), bits_.size() * sizeof(Lit));
    if (bits_.empty() || !sampled_.insert(key).second) return;
  }
  if (mode != kValues) offset += add_up(bits_);
  if (!settings_.every) {
    // Power sums are more exact about a typical value.
    offset = 0;
    for (size_t i = 0; i < bits_.size(); ++i) offset -= (graph_.pilot(bits_[i], 0) & 1) << i;
  }
  add_test(samples.size(), {group, cycle_, since});
  samples.push_back({uint32_t(planes.size()), uint32_t(bits_.size()), offset});
  planes.insert(planes.end(), bits_.begin(), bits_.end());
}

// Replaces sorted bits by the binary digits of their sum, less the constant that it returns.
int32_t Observer::add_up(std::vector<Lit> &bits) {
  std::vector<std::vector<Lit>> columns(32);
  int32_t constant = 0;
  for (size_t at = 0; at < bits.size();) {
    const Lit plain = bits[at] & ~1u;
    uint32_t copies[2] = {};
    for (; at < bits.size() && (bits[at] & ~1u) == plain; ++at) ++copies[bits[at] & 1];
    const bool inverted = copies[1] > copies[0];
    constant += copies[!inverted];
    for (uint32_t rest = copies[inverted] - copies[!inverted]; rest; rest &= rest - 1) {
      columns[__builtin_ctz(rest)].push_back(plain | inverted);
    }
  }
  bits.clear();
  for (size_t digit = 0; digit + 1 < columns.size(); ++digit) {
    const std::vector<Lit> &column = columns[digit];
    Lit sum = column.empty() ? kZero : column[0];
    for (size_t at = 1; at < column.size(); at += 2) {
      const Lit x = column[at], y = at + 1 < column.size() ? column[at + 1] : kZero;
      const Lit half = graph_.differ(x, y);
      columns[digit + 1].push_back(graph_.either(graph_.both(x, y), graph_.both(half, sum)));
      sum = graph_.differ(sum, half);
    }
    bits.push_back(sum);
  }
  while (!bits.empty() && bits.back() == kZero) bits.pop_back();
  return constant;
}
