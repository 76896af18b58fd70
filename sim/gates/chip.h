// Simulates a netlist on literals: one cycle at a time, for all traces at once.
//
// It knows nothing of the core. tools/tessera/gates/netlist.py writes its tables.
#pragma once

#include "memory.h"
#include "tables.h"

// The generator of one pilot trace: a bit of the words that a key gives
struct PilotLane {
  uint64_t key, bit;
};

class Chip {
 public:
  Chip(const Tables &tables, Guesses &guesses);

  // A clock edge, except in the traces that are `stopped`
  void step(Lit stopped);
  void drive(uint32_t net, Lit value);
  void settle();

  // Starts a phase that all traces enter together, whatever they did before.
  void align();

  Lit operator[](uint32_t net) const { return values_[net]; }
  size_t nets() const { return values_.size(); }

  // The nets that the last step changed, with their earlier value and the clock at which it came
  struct Change {
    uint32_t net;
    Lit before;
    int32_t since;
  };
  const std::vector<Change> &changes() const { return changes_; }
  int32_t clock() const { return clock_; }
  int32_t changed_at(uint32_t net) const { return changed_at_[net]; }

  // Whether the pilot traces read different addresses
  bool diverged() const { return diverged_; }

  template <typename Visit>
  void each_literal(Visit visit) {
    for (Lit &value : values_) visit(value);
    memory.each_cell(visit);
  }

  // Operands are twice a net, plus 1 if it is inverted; so is `out`. A multiplexer's select is `c`,
  // a random bit is zero unless `a`, and a read port has its index in `a`.
  struct Gate {
    enum Kind : uint32_t { kAnd, kXor, kMux, kRandom, kRead } kind;
    uint32_t out, a, b, c;
  };
  const std::vector<Gate> &gates() const { return gates_; }
  // The cells that read a net: gates, and then flip-flops
  Lists::Span readers(uint32_t net) const { return readers_[net]; }

  Memory memory;

 private:
  struct Flop {
    uint32_t q, d;
  };

  std::vector<Lists::Entry> connections() const;
  void wake(uint32_t cell) { awake_[cell / 64] |= uint64_t(1) << cell % 64; }
  void set(uint32_t net, Lit value);
  void evaluate(uint32_t index);
  Word gather(const std::array<uint32_t, 32> &nets) const;
  Lit random_bit(uint32_t index);

  Guesses &guesses_;
  Graph &graph_;
  const std::vector<Gate> gates_;  // each after its inputs
  const std::vector<Flop> flops_;
  const std::vector<Memory::Port> reads_, writes_;
  const std::vector<uint64_t> pilot_keys_;    // for whole words of the pilot; none if masks are off
  const std::vector<PilotLane> pilot_lanes_;  // for the traces after those
  std::vector<Lit> values_;
  const size_t first_flop_;  // cells are the gates, and from here the flip-flops
  const Lists readers_;

  std::vector<bool> steers_;  // by net: whether the run follows one trace there
  std::vector<uint64_t> awake_;
  std::vector<uint32_t> restless_;  // the gates that can change by themselves
  std::vector<Memory::Reach> reach_;
  std::vector<int32_t> changed_at_;
  std::vector<Change> changes_;
  std::vector<std::pair<uint32_t, Lit>> latched_;
  int32_t clock_ = 0;
  uint64_t phase_ = 0, phase_cycles_ = 0;
  bool doubt_ = false, diverged_ = false, stopped_ = false;
};
