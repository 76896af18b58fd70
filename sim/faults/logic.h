// A netlist as multiplexers alone, with its constants folded in.
#pragma once

#include <array>

#include "../gates/tables.h"

// Twice a node, plus 1 if it is inverted. Node 0 is zero, and the flip-flops follow it.
using Lit = uint32_t;
using Bus = std::array<Lit, 32>;

// A state has a bit for each flip-flop.
using Row = std::vector<uint64_t>;
inline bool bit_of(const uint64_t *row, size_t index) { return row[index / 64] >> index % 64 & 1; }

class Logic {
 public:
  // The `tied` flip-flops are taken to keep their values in `state`.
  Logic(const Tables &tables, const Row &tied, const uint64_t *state);

  // select ? one : zero, where only `one` may be inverted. With a select of 0 it is a leaf.
  struct Node {
    Lit select, zero, one;
  };
  // Its memory is the words from `first` on. A read port's data are 32 leaves in a row.
  struct Port {
    uint32_t first, words, address_bits;
    Bus address, data, enable;
  };

  Lit of(uint32_t net) const { return nets_[net]; }
  std::vector<Lit> of(const std::vector<uint32_t> &nets) const;
  size_t flops() const { return next.size(); }

  std::vector<Node> nodes;  // each after its inputs
  std::vector<Lit> next;    // by flip-flop
  std::vector<Port> reads, writes;
  Lit untied = 0;  // whether a tied flip-flop is about to change

 private:
  Lit choose(Lit select, Lit zero, Lit one);
  Lit add(Node node);
  void translate(Port &port) const;

  std::vector<Lit> nets_;
};
