#include "prover.h"

#include <algorithm>
#include <utility>

namespace {

// For each unit of effort a proof may unfold so many gates, and one more for each bit.
constexpr size_t kSteps = 4;

}  // namespace

// Each row is a sum of terms, which are nodes, and of some function of other terms.
template <size_t kRows>
class Prover::Attempt {
 public:
  using Rows = std::bitset<kRows>;

  Attempt(Prover &prover, Scratch<kRows> &scratch)
      : prover_(prover),
        terms_(scratch.terms),
        open_(scratch.open),
        masks_(scratch.masks),
        queue_(scratch.queue) {
    ++prover.visit_;
    terms_.clear(), open_.clear(), masks_.clear(), queue_.clear();
  }

  // No mask can be added to a product, so its factors are taken to be seen in its place.
  bool see(uint32_t id, size_t bit) {
    const Node node = prover_.at(id);
    if (node.kind == kProduct) return see(node.a, bit) && see(node.b, bit);
    if (rows_ == kRows) return false;
    shown_by_[rows_] = Rows().set(bit);
    live_.set(rows_);
    add(id, Rows().set(rows_++), Rows());
    return true;
  }

  // Returns the bits that the rows which are left were made from.
  Rows finish(size_t effort) {
    for (size_t steps = effort * (kSteps + rows_); secrets_ && !queue_.empty() && steps;) {
      std::pop_heap(queue_.begin(), queue_.end());
      const uint32_t index = queue_.back() % (1 << kTermBits);
      queue_.pop_back();
      steps -= unfold(index);
    }
    Rows left;
    for (size_t row = 0; secrets_ && row < rows_; ++row) {
      if (live_[row]) left |= shown_by_[row];
    }
    return left;
  }

 private:
  using Term = typename Scratch<kRows>::Term;

  void change(Term &term, Rows added, Rows within) {
    secrets_ -= term.secret && term.is_used();
    term.added = added, term.within = within;
    secrets_ += term.secret && term.is_used();
  }

  void add(uint32_t id, Rows added, Rows within) {
    Node &node = prover_.at(id);
    if (node.kind == kOpaque && !node.secret) return;
    // Forgotten nodes are one term, which must not cancel.
    if (!prover_.remembers(id)) within |= added, added.reset();
    if (node.visit != prover_.visit_) {
      node.visit = prover_.visit_, node.term = terms_.size();
      open_.push_back(node.term);
      terms_.push_back({Rows(), Rows(), id, node.secret, false});
      // A mask's turn comes when every gate that could depend on it has been unfolded.
      const uint64_t turn = node.kind != kMask ? 2ull * id : node.a ? 2ull * node.a - 1 : ~0ull;
      if (node.kind != kOpaque) {
        queue_.push_back(turn << kTermBits | node.term);
        std::push_heap(queue_.begin(), queue_.end());
      }
    }
    Term &term = terms_[node.term];
    change(term, term.added ^ added, term.within | within);
  }

  bool unfold(uint32_t index) {
    const Term term = terms_[index];
    const Node node = prover_.at(term.id);
    if (!term.is_used()) return false;
    if (node.kind == kMask) {
      masks_.push_back(index);
      if (!term.within.any()) use_masks();
      return false;
    }
    change(terms_[index], Rows(), Rows());
    const bool sum = node.kind == kSum;
    for (uint32_t operand : {node.a, node.b}) {
      add(operand, sum ? term.added : Rows(), sum ? term.within : term.added | term.within);
    }
    terms_[index].unfolded = true;
    return true;
  }

  // Setting a row aside may free a mask that had to wait.
  void use_masks() {
    for (size_t at = masks_.size(); at--;) {
      const Term &mask = terms_[masks_[at]];
      if (mask.within.any()) continue;
      const Rows rows = mask.added;
      masks_[at] = masks_.back();
      masks_.pop_back();
      if (rows.none()) continue;
      set_aside(rows);
      at = masks_.size();
    }
  }

  // Adds the first of the rows that have a mask to the others. It alone then has that mask.
  void set_aside(Rows rows) {
    const size_t pivot = rows._Find_first();
    rows.reset(pivot), live_.reset(pivot);
    for (size_t row = rows._Find_first(); row < kRows; row = rows._Find_next(row)) {
      shown_by_[row] |= shown_by_[pivot];
    }
    size_t kept = 0;
    for (uint32_t index : open_) {
      Term &term = terms_[index];
      if (term.unfolded) continue;
      open_[kept++] = index;
      if (!term.added[pivot] && !term.within[pivot]) continue;
      const Rows added = term.added[pivot] ? term.added ^ rows : term.added;
      const Rows within = term.within[pivot] ? term.within | rows : term.within;
      change(term, added & live_, within & live_);
    }
    open_.resize(kept);
  }

  static constexpr int kTermBits = 24;

  Prover &prover_;
  std::vector<Term> &terms_;
  std::vector<uint32_t> &open_, &masks_;
  std::vector<uint64_t> &queue_;
  Rows live_, shown_by_[kRows];
  size_t rows_ = 0, secrets_ = 0;
};

Prover::Prover(const Graph &graph, const std::vector<Variable> &variables) : graph_(graph) {
  id_of_.push_back(leaf(kOpaque, false));
  for (const Variable &each : variables) {
    const bool is_mask = each.kind == Variable::kMask || each.kind == Variable::kCarryingMask;
    id_of_.push_back(leaf(is_mask ? kMask : kOpaque, each.kind == Variable::kSecret));
  }
  uint32_t *const row_id = id_of_.data() + 1, carry = 0;
  for (uint32_t row = 0; row < variables.size(); ++row) {
    const auto [kind, other] = variables[row];
    // A carry is some function of the lower bits of the sum and of the mask.
    if (kind == Variable::kCarryingMask) {
      carry = gate(kProduct, gate(kProduct, row_id[other - 1], row_id[row - 1]), carry);
      row_id[other] = gate(kSum, row_id[other], carry);
    } else {
      carry = 0;
    }
    if (at(row_id[row]).kind == kMask) row_id[other] = gate(kSum, row_id[other], row_id[row]);
  }
  for (uint32_t row = 0; row < variables.size(); ++row) {
    if (variables[row].kind == Variable::kCopy) row_id[row] = row_id[variables[row].other];
  }
}

uint32_t Prover::leaf(Kind kind, bool secret) {
  if (nodes_.size() < kMemory) nodes_.emplace_back();
  nodes_[count_ % kMemory] = {0, 0, 0, 0, kind, secret, false};
  return count_++;
}

uint32_t Prover::gate(Kind kind, uint32_t a, uint32_t b) {
  const uint32_t id = leaf(kind, at(a).secret || at(b).secret);
  at(id).a = a, at(id).b = b;
  for (uint32_t operand : {a, b}) {
    if (at(operand).kind == kMask && !at(operand).a) at(operand).a = id;
  }
  return id;
}

void Prover::catch_up() {
  for (uint32_t number = id_of_.size(); number < graph_.size(); ++number) {
    const Graph::Node &node = graph_[number];
    const Kind kind = node.kind == Graph::kXor ? kSum : kProduct;
    id_of_.push_back(node.is_gate() ? gate(kind, id_of_[node.a], id_of_[node.b]) : leaf(kMask, 0));
  }
}

void Prover::rename(const std::vector<uint32_t> &kept) {
  std::vector<uint32_t> ids{id_of_[0]};
  for (uint32_t node : kept) ids.push_back(id_of_[node]);
  id_of_ = std::move(ids);
}

void Prover::condition_on(uint32_t number) {
  for (std::vector<uint32_t> stack{id_of_[number]}; !stack.empty();) {
    Node &node = at(stack.back());
    stack.pop_back();
    if (std::exchange(node.conditioned, true)) continue;
    if (node.kind == kMask) node.kind = kOpaque;
    if (node.kind != kOpaque) stack.insert(stack.end(), {node.a, node.b});
  }
}

std::vector<uint32_t> Prover::reduce(const uint32_t *nodes, size_t count, size_t effort) {
  std::vector<uint32_t> left(nodes, nodes + count);
  const auto attempt = [&](auto &&proof) {
    for (size_t bit = 0; bit < count; ++bit) {
      if (!proof.see(id_of_[nodes[bit]], bit)) return false;
    }
    const auto bits = proof.finish(effort);
    left.clear();
    for (size_t bit = 0; bit < count; ++bit) {
      if (bits[bit]) left.push_back(nodes[bit]);
    }
    return true;
  };
  if (count > 64 || !attempt(Attempt<64>(*this, few_))) {
    if (count <= kMostBits) attempt(Attempt<kMostBits>(*this, many_));
  }
  return left;
}
