#include "glitches.h"

#include <algorithm>
#include <utility>

namespace {

// Every XOR of so many bits is tested. Of more, those of a few are, up to this many in all, and
// those that are constant for one secret.
constexpr size_t kFewBits = 8, kMostSums = 1024;
// Among more bits than this, the pilot's traces would show relations by chance.
constexpr size_t kMostRelated = 200;

// The effort of a proof. Little is spent on a net that is open anyway and can be tested in full.
constexpr size_t kFullEffort = 150, kLittleEffort = 10;

// Returns how many of `bits` a sum may have.
size_t most_terms(size_t bits) {
  size_t terms = 1;
  for (size_t sums = bits, choices = bits; terms < bits; ++terms) {
    choices = choices * (bits - terms) / (terms + 1);
    if ((sums += choices) > kMostSums) break;
  }
  return terms;
}

}  // namespace

Glitches::Glitches(const Tables &tables, Guesses &guesses, const Chip &chip, Test test)
    : verdicts(chip.nets(), kProved),
      guesses_(guesses),
      graph_(guesses.graph),
      chip_(chip),
      test_(std::move(test)),
      fixed_(tables.one<Words>("fixed_words")),
      failed_(tables.get<uint64_t>("failed")),
      exposure_(chip, tables.get<Exposure::Net>("kinds")),
      prover_(graph_, tables.get<Prover::Variable>("variables")) {}

void Glitches::catch_up() {
  prover_.catch_up();
  for (Lit condition : guesses_.conditions) prover_.condition_on(condition >> 1);
  guesses_.conditions.clear();
}

void Glitches::rename(const std::vector<uint32_t> &kept) {
  catch_up();
  prover_.rename(kept);
  exposure_.sets.clear();
  standings_.clear(), failures_.clear();
}

void Glitches::observe(uint32_t phase, int32_t cycle, bool opening) {
  catch_up();
  exposure_.update(opening);
  const std::vector<Exposure::View> &views = exposure_.views;
  // A gate sees all that its inputs do, so the last ones answer for most of the others.
  above_.assign(views.size() + 1, kUnknown);
  for (size_t number = views.size(); number; --number) {
    const Exposure::View &view = views[number - 1];
    if (!view.set) continue;
    const Standing found = judge(view, above_[number]);
    if (found != kSafe) verdicts[view.net] = std::max(verdicts[view.net], kOpen);
    for (uint32_t input : view.inputs) {
      Standing &below = above_[exposure_.view_of(input)];
      below = std::max(below, found);
    }
  }
  if (!failures_.empty()) find_failures(phase, cycle);
}

Glitches::Standing &Glitches::standing(uint32_t set) {
  if (set >= standings_.size()) standings_.resize(2 * exposure_.sets.size(), kUnknown);
  return standings_[set];
}

Glitches::Standing Glitches::judge(const Exposure::View &view, Standing above) {
  if (above == kSafe) return standing(view.set) = kSafe;
  const Standing known = standing(view.set);
  const bool tested = above == kTested;
  if (known >= kPartlyTested || (tested && (known || verdicts[view.net] != kProved))) {
    return std::max(known, tested ? kTested : kUnknown);
  }
  const Lists::Span nodes = exposure_.sets[view.set];
  if (std::none_of(nodes.first, nodes.last, [&](uint32_t x) { return prover_.has_secret(x); })) {
    return standing(view.set) = kSafe;
  }
  const bool is_optional = nodes.size() <= kFewBits && verdicts[view.net] != kProved;
  const size_t effort = is_optional ? kLittleEffort : kFullEffort;
  const std::vector<uint32_t> left = prover_.reduce(nodes.first, nodes.size(), effort);
  if (left.empty()) return standing(view.set) = kSafe;
  if (tested) return standing(view.set) = kTested;
  const uint32_t reduced = exposure_.sets.of(left);
  if (standing(reduced) < kPartlyTested) {
    const bool whole = test(left, view.net);
    standing(reduced) = whole ? kTested : kPartlyTested;
  }
  const Standing found = standing(reduced);
  return standing(view.set) = found;
}

// Says whether it tested every XOR.
bool Glitches::test(const std::vector<uint32_t> &nodes, uint32_t net) {
  const bool are_few = nodes.size() <= kFewBits;
  if (!are_few && nodes.size() <= kMostRelated && test_relations(nodes, net)) return false;
  const size_t most = are_few ? nodes.size() : most_terms(nodes.size());
  test_sums(nodes, 0, most, kZero, net);
  return most == nodes.size();
}

// Gaussian elimination finds the XORs that are constant for one secret. One that is often 0 and
// often 1 for other secrets is as good as a leak, and is all that needs testing.
bool Glitches::test_relations(const std::vector<uint32_t> &nodes, uint32_t net) {
  struct Vector {
    std::bitset<256> values, nodes;
  };
  std::vector<Vector> basis;
  for (size_t index = 0; index < nodes.size(); ++index) {
    Vector next;
    next.nodes.set(index);
    const Lit from_zero = 2 * nodes[index] ^ (graph_.pilot(2 * nodes[index], fixed_.first) & 1);
    for (size_t word = fixed_.first; word < fixed_.end; ++word) {
      next.values = next.values << 64 | std::bitset<256>(graph_.pilot(from_zero, word));
    }
    for (const Vector &each : basis) {
      if (next.values[each.values._Find_first()])
        next.values ^= each.values, next.nodes ^= each.nodes;
    }
    if (next.values.any()) {
      basis.push_back(next);
      continue;
    }
    chosen_.clear();
    for (size_t at = 0; at <= index; ++at) {
      if (next.nodes[at]) chosen_.push_back(nodes[at]);
    }
    size_t ones = 0;
    for (size_t word = 0; word < fixed_.first; ++word) {
      uint64_t bits = 0;
      for (uint32_t node : chosen_) bits ^= graph_.pilot(2 * node, word);
      ones += __builtin_popcountll(bits);
    }
    const size_t rarer = std::min(ones, 64 * fixed_.first - ones);
    if (!rarer) continue;
    Lit sum = kZero;
    for (uint32_t node : chosen_) sum = graph_.differ(sum, 2 * node);
    test_sum(sum, net);
    if (rarer >= 16 * fixed_.first) return chosen_.clear(), true;
  }
  return chosen_.clear(), false;
}

void Glitches::test_sums(const std::vector<uint32_t> &nodes, size_t first, size_t most, Lit sum,
                         uint32_t net) {
  for (size_t index = first; most && index < nodes.size(); ++index) {
    const Lit longer = graph_.differ(sum, 2 * nodes[index]);
    chosen_.push_back(nodes[index]);
    test_sum(longer, net);
    test_sums(nodes, index + 1, most - 1, longer, net);
    chosen_.pop_back();
  }
}

void Glitches::test_sum(Lit sum, uint32_t net) {
  const Lit bit = graph_.both(sum, guesses_.strayed ^ 1);
  if (is_constant(bit)) return;
  const auto found = std::equal_range(failed_.begin(), failed_.end(), test_(bit, net));
  if (found.first == found.second) return;
  const Failure failure{uint32_t(found.first - failed_.begin()), exposure_.sets.of(chosen_), false};
  const auto [first, end] = failures_.equal_range(chosen_[0]);
  if (std::none_of(first, end, [&](const auto &each) { return each.second.set == failure.set; })) {
    failures_.emplace(chosen_[0], failure);
  }
}

void Glitches::find_failures(uint32_t phase, int32_t cycle) {
  for (const Exposure::View &view : exposure_.views) {
    if (!view.set || standing(view.set) == kSafe) continue;
    const Lists::Span seen = exposure_.sets[view.set];
    for (uint32_t node : seen) {
      for (auto [at, end] = failures_.equal_range(node); at != end; ++at) {
        Failure &failure = at->second;
        const Lists::Span needed = exposure_.sets[failure.set];
        if (!std::includes(seen.first, seen.last, needed.first, needed.last)) continue;
        verdicts[view.net] = kLeaking;
        if (std::exchange(failure.found, true)) continue;
        for (uint32_t each : needed) {
          add_witness({failure.test, phase, cycle, view.net, view.net, 0, 0}, each);
        }
      }
    }
  }
}

// Walks back from the gate to the wire that has a node.
void Glitches::add_witness(Witness witness, uint32_t node) {
  const auto shows = [&](uint32_t net) {
    const uint32_t number = exposure_.view_of(net);
    if (!number) return chip_[net] >> 1 == node;
    const Lists::Span seen = exposure_.sets[exposure_.views[number - 1].set];
    return std::binary_search(seen.first, seen.last, node);
  };
  int32_t clock = 0;
  for (bool more = true; more;) {
    clock = chip_.changed_at(witness.wire);
    const uint32_t number = exposure_.view_of(witness.wire);
    if (!number) break;
    const Exposure::View &view = exposure_.views[number - 1];
    const auto input = std::find_if(view.inputs.begin(), view.inputs.end(), shows);
    more = input != view.inputs.end();
    witness.replaced = !more && chip_[view.net] >> 1 != node;
    if (more) witness.wire = *input;
    if (witness.replaced) clock = view.since;
  }
  witness.since = witness.cycle - (chip_.clock() - clock);
  witnesses.push_back(witness);
}
