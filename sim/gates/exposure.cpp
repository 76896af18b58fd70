#include "exposure.h"

#include <algorithm>

void Sets::clear() {
  nodes_.clear();
  starts_.assign(2, 0);
  table_.assign(std::max<size_t>(table_.size(), 1 << 12), 0);
}

uint32_t &Sets::place(Lists::Span nodes) {
  uint64_t hash = 0;
  for (uint32_t node : nodes) hash = (hash + node) * 0x9e3779b97f4a7c15u;
  for (size_t at = hash >> 36;; ++at) {
    uint32_t &entry = table_[at & (table_.size() - 1)];
    const Lists::Span known = (*this)[entry];
    if (!entry || std::equal(known.first, known.last, nodes.first, nodes.last)) return entry;
  }
}

uint32_t Sets::of(const std::vector<uint32_t> &sorted) {
  if (sorted.empty()) return 0;
  if (3 * size() > table_.size()) {
    table_.assign(4 * table_.size(), 0);
    for (uint32_t set = 1; set < size(); ++set) place((*this)[set]) = set;
  }
  uint32_t &entry = place({sorted.data(), sorted.data() + sorted.size()});
  if (!entry) {
    entry = size();
    nodes_.insert(nodes_.end(), sorted.begin(), sorted.end());
    starts_.push_back(nodes_.size());
  }
  return entry;
}

uint32_t Sets::of(Lit x, Lit y) {
  const uint32_t low = std::min(x, y) >> 1, high = std::max(x, y) >> 1;
  scratch_.clear();
  if (low && low != high) scratch_.push_back(low);
  if (high) scratch_.push_back(high);
  return of(scratch_);
}

uint32_t Sets::both(uint32_t x, uint32_t y) {
  if (!x || !y || x == y) return x ? x : y;
  const Lists::Span one = (*this)[x], other = (*this)[y];
  scratch_.clear();
  std::set_union(one.first, one.last, other.first, other.last, std::back_inserter(scratch_));
  return scratch_.size() == one.size() ? x : scratch_.size() == other.size() ? y : of(scratch_);
}

Exposure::Exposure(const Chip &chip, const std::vector<Net> &nets)
    : chip_(chip),
      nets_(nets),
      is_source_(chip.nets(), true),
      view_of_(chip.nets()),
      awake_((chip.gates().size() + 63) / 64) {
  for (const Chip::Gate &gate : chip.gates()) {
    if (gate.kind < Chip::Gate::kRandom) is_source_[gate.out >> 1] = nets[gate.out >> 1] == kCell;
  }
}

void Exposure::update(bool opening) {
  for (const View &view : views) view_of_[view.net] = 0;
  views.clear();
  for (const auto &[net, before, since] : chip_.changes()) {
    if (!is_source_[net] || nets_[net] == kUnprobed) continue;
    const Lit shown = nets_[net] == kCell ? kZero : before;
    add({net, sets.of(chip_[net], shown), {}, shown, since});
  }
  for (uint32_t net = 0; opening && net < chip_.nets(); ++net) {
    if (!is_source_[net] || nets_[net] == kUnprobed || is_constant(chip_[net])) continue;
    if (!view_of_[net]) add({net, sets.of(chip_[net]), {}, kZero, 0});
  }
  for (size_t at = 0; at < awake_.size(); ++at) {
    while (const uint64_t bits = awake_[at]) {
      awake_[at] = bits & (bits - 1);
      evaluate(chip_.gates()[64 * at + __builtin_ctzll(bits)]);
    }
  }
}

inline void Exposure::add(View view) {
  views.push_back(view);
  view_of_[view.net] = views.size();
  for (uint32_t cell : chip_.readers(view.net)) {
    if (cell < chip_.gates().size()) awake_[cell / 64] |= uint64_t(1) << cell % 64;
  }
}

inline void Exposure::evaluate(const Chip::Gate &gate) {
  if (nets_[gate.out >> 1] != kWire) return;
  const auto stays = [&](uint32_t operand, Lit value) {
    return !view_of_[operand >> 1] && (chip_[operand >> 1] ^ (operand & 1)) == value;
  };
  std::array<uint32_t, 3> inputs{gate.a >> 1, gate.b >> 1, gate.c >> 1};
  if (gate.kind == Chip::Gate::kAnd && (stays(gate.a, kZero) || stays(gate.b, kZero))) return;
  if (gate.kind == Chip::Gate::kMux && stays(gate.c, kZero)) inputs[1] = 0;
  if (gate.kind == Chip::Gate::kMux && stays(gate.c, kOne)) inputs[0] = 0;
  if (!(view_of_[inputs[0]] | view_of_[inputs[1]] | view_of_[inputs[2]])) return;

  uint32_t set = 0;
  for (uint32_t net : inputs) {
    if (view_of_[net]) {
      set = sets.both(set, views[view_of_[net] - 1].set);
    } else if (!is_constant(chip_[net])) {
      set = sets.both(set, sets.of(chip_[net]));
    }
  }
  add({gate.out >> 1, set, inputs, kZero, 0});
}
