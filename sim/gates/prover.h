// Proves that some bits, taken together, are independent of the secrets.
//
// The rule is that of maskVerif, by Barthe et al.: a bit plus a mask that nothing else in view uses
// is itself a mask. The bits are unfolded from the youngest gate back, and may be added to one
// another first, so a proof ends as soon as each has met its mask.
#pragma once

#include <bitset>

#include "graph.h"
#include "tables.h"

class Prover {
 public:
  static constexpr size_t kMostBits = 512;

  // What a row of the inputs is. A mask was added to the row `other`, and a copy repeats it. A
  // carrying one was added as a number, above the mask in the row before.
  struct Variable {
    enum Kind : uint32_t { kPublic, kSecret, kMask, kCarryingMask, kCopy } kind;
    uint32_t other;
  };

  Prover(const Graph &graph, const std::vector<Variable> &variables);

  // Notes the graph's new nodes. It remembers them when the graph moves on to its next window.
  void catch_up();
  void rename(const std::vector<uint32_t> &kept);

  // From now on the run depends on a node's value, so the masks in it are no longer uniform.
  void condition_on(uint32_t node);

  bool has_secret(uint32_t node) const { return at(id_of_[node]).secret; }

  // Returns those of the nodes that the proof could not set aside. They show all that the others
  // do, so none at all is a proof. The `effort` is about how many gates it may unfold for each.
  std::vector<uint32_t> reduce(const uint32_t *nodes, size_t count, size_t effort);

 private:
  // So many of the youngest nodes are remembered. An older one counts as a secret.
  static constexpr uint32_t kMemory = 1 << 22;

  enum Kind : uint8_t { kOpaque, kMask, kSum, kProduct };
  // A mask's `a` is the first gate that read it.
  struct Node {
    uint32_t a, b;
    uint32_t visit, term;
    Kind kind;
    bool secret, conditioned;
  };

  template <size_t kRows>
  class Attempt;
  template <size_t kRows>
  struct Scratch {
    // A node, the rows to which it is added, and those that depend on it in another way
    struct Term {
      std::bitset<kRows> added, within;
      uint32_t id;
      bool secret, unfolded;
      bool is_used() const { return (added | within).any(); }
    };
    std::vector<Term> terms;
    std::vector<uint32_t> open, masks;
    std::vector<uint64_t> queue;
  };

  bool remembers(uint32_t id) const { return count_ - id <= kMemory; }
  Node &at(uint32_t id) { return remembers(id) ? nodes_[id % kMemory] : forgotten_; }
  const Node &at(uint32_t id) const { return const_cast<Prover *>(this)->at(id); }
  uint32_t leaf(Kind kind, bool secret);
  uint32_t gate(Kind kind, uint32_t a, uint32_t b);

  const Graph &graph_;
  Scratch<64> few_;
  Scratch<kMostBits> many_;
  std::vector<Node> nodes_;
  Node forgotten_{0, 0, 0, 0, kOpaque, true, true};
  uint32_t count_ = 0, visit_ = 0;
  std::vector<uint32_t> id_of_;  // by node of the graph
};
