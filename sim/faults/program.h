// One clock cycle of some logic, as operations on slots. A slot holds one bit of every lane.
#pragma once

#include "logic.h"

// out = select ? one ^ invert : zero
struct Operation {
  uint16_t select, zero, one, out;
  int32_t invert;
};

// Slots come in blocks of 64, which a transposition turns into one word for each lane.
constexpr size_t kBlock = 64;
inline size_t blocks(size_t bits) { return (bits + kBlock - 1) / kBlock; }

class Program {
 public:
  Program(const Logic &logic, const std::vector<Lit> &watched);

  // Slot 0 is zero and slot 1 is one. The flip-flops are updated where they are.
  static constexpr size_t kFlops = kBlock;

  // A port's first block has its address and then its data, and a write port's second its enables.
  // A read port comes `after` so many operations, and leaves its data at the start of that block.
  struct Port {
    uint32_t first, words, address_mask, slot;
    size_t after;
  };

  std::vector<Operation> operations;
  std::vector<Port> reads, writes;
  size_t watch_slot, slots;
};
