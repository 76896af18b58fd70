// The gates that remain when a program is folded into a netlist.
//
// Equal expressions are one node. Every node is 0 when all leaves are, so a lane that has no trace
// counts for nothing. Each node also has its value in a few hundred pilot traces.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Twice a node's number, plus 1 if it is inverted. Node 0 is the constant 0.
using Lit = uint32_t;
constexpr Lit kZero = 0, kOne = 1;
inline bool is_constant(Lit x) { return x <= kOne; }

class Graph {
 public:
  // A gate's kind is its truth table in the terms ab, a and b, from bit 0 up.
  enum Kind : uint32_t { kAnd = 1, kAndNot = 3, kXor = 6, kOr = 7, kRow = 8, kRandom = 9 };

  // A gate has nodes a and b. A row of the traces' state has its number in a, and a random bit has
  // the halves of its number.
  struct Node {
    Kind kind;
    uint32_t a, b;
    bool is_gate() const { return kind < kRow; }
  };

  explicit Graph(size_t pilot_words) : words_(pilot_words) { clear(); }

  void clear() {
    nodes_.assign(1, {kRow, 0, 0});
    pilot_.resize(std::max(pilot_.size(), words_));
    table_.assign(std::max<size_t>(table_.size(), 1 << 12), 0);
  }

  size_t size() const { return nodes_.size(); }
  const Node &operator[](uint32_t node) const { return nodes_[node]; }

  size_t pilot_words() const { return words_; }
  uint64_t pilot(Lit x, size_t word) const {
    return pilot_[(x >> 1) * words_ + word] ^ -uint64_t(x & 1);
  }

  // Returns the constant that x is in all pilot traces, or else x.
  Lit in_pilot(Lit x) const {
    uint64_t any = 0, all = ~any;
    for (size_t word = 0; word < words_; ++word) any |= pilot(x, word), all &= pilot(x, word);
    return !any ? kZero : !~all ? kOne : x;
  }

  template <typename Pilot>
  Lit leaf(Node node, Pilot pilot_word) {
    uint64_t *values = append(node);
    for (size_t word = 0; word < words_; ++word) values[word] = pilot_word(word);
    return 2 * (size() - 1);
  }

  Lit both(Lit x, Lit y) {
    if (x > y) std::swap(x, y);
    if (is_constant(x)) return x ? y : kZero;
    if (x >> 1 == y >> 1) return x == y ? x : kZero;
    if (x & y & 1) return gate(kOr, x >> 1, y >> 1) ^ 1;
    if (x & 1) return gate(kAndNot, y >> 1, x >> 1);
    return gate(y & 1 ? kAndNot : kAnd, x >> 1, y >> 1);
  }

  Lit either(Lit x, Lit y) { return both(x ^ 1, y ^ 1) ^ 1; }

  Lit differ(Lit x, Lit y) {
    if (x > y) std::swap(x, y);
    if (is_constant(x) || x >> 1 == y >> 1) return x ^ y;
    return gate(kXor, x >> 1, y >> 1) ^ ((x ^ y) & 1);
  }

  Lit choose(Lit select, Lit if_0, Lit if_1) {
    if (is_constant(select)) return select ? if_1 : if_0;
    if (if_1 == kZero) return both(select ^ 1, if_0);
    return differ(if_0, both(select, differ(if_0, if_1)));
  }

 private:
  uint64_t *append(Node node) {
    nodes_.push_back(node);
    if (size() * words_ > pilot_.size()) pilot_.resize(2 * size() * words_);
    return &pilot_[(size() - 1) * words_];
  }

  uint32_t &place(Node wanted) {
    const uint64_t hash = (uint64_t(wanted.a) << 32 | wanted.b << 3 | wanted.kind) * kOdd;
    for (size_t at = hash >> 36;; ++at) {
      uint32_t &entry = table_[at & (table_.size() - 1)];
      const Node &node = nodes_[entry];
      if (!entry || (node.a == wanted.a && node.b == wanted.b && node.kind == wanted.kind)) {
        return entry;
      }
    }
  }

  Lit gate(Kind kind, uint32_t a, uint32_t b) {
    if (3 * size() > table_.size()) grow();
    uint32_t &entry = place({kind, a, b});
    if (!entry) {
      entry = size();
      uint64_t *out = append({kind, a, b});
      const uint64_t *x = &pilot_[a * words_], *y = &pilot_[b * words_];
      const uint64_t ab = -uint64_t(kind & 1), as = -uint64_t(kind >> 1 & 1),
                     bs = -uint64_t(kind >> 2);
      for (size_t i = 0; i < words_; ++i) out[i] = (x[i] & ((y[i] & ab) ^ as)) ^ (y[i] & bs);
    }
    return 2 * entry;
  }

  void grow() {
    size_t entries = table_.size();
    while (entries < 6 * size()) entries *= 2;
    table_.assign(entries, 0);
    for (uint32_t node = 1; node < size(); ++node) {
      if (nodes_[node].is_gate()) place(nodes_[node]) = node;
    }
  }

  static constexpr uint64_t kOdd = 0x9e3779b97f4a7c15u;

  size_t words_;
  std::vector<Node> nodes_;
  std::vector<uint64_t> pilot_;
  std::vector<uint32_t> table_;
};

// What the folding took from the pilot traces without proof. Every trace computes `broken`, and
// one in which it is 1 must join the pilot.
struct Guesses {
  Graph &graph;
  Lit broken = kZero;

  // A run may follow the way of the first pilot trace alone. `strayed` is then 1 in the traces that
  // would have left it, and `conditions` are the bits that decided so.
  bool following = false;
  Lit strayed = kZero;
  std::vector<Lit> conditions = {};

  Lit follow(Lit x) {
    if (!following) return x;
    if (x = settle(x); is_constant(x)) return x;
    const Lit taken = graph.pilot(x, 0) & 1;
    strayed = graph.either(strayed, x ^ taken);
    conditions.push_back(x);
    return taken;
  }

  void exclude(Lit x) { broken = graph.either(broken, x); }

  // Returns the constant that x seems to be, or else x.
  Lit settle(Lit x) {
    const Lit guess = is_constant(x) ? x : graph.in_pilot(x);
    exclude(graph.differ(x, guess));
    return guess;
  }
};
