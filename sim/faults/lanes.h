// Many copies of a chip, each with its own memory, that share one program and nothing else.
#pragma once

#include <memory>

#include "program.h"

class Lanes {
 public:
  // A slot has so many words. Few lanes are faster alone, and many for each.
  static constexpr size_t kFewWords = 2, kManyWords = 8;

  Lanes(const Program &program, size_t runs, size_t memory_words);

  size_t count() const { return 64 * width; }
  uint64_t *slot(size_t index) { return slots_ + index * width; }
  bool bit(size_t index, size_t lane) { return bit_of(slot(index), lane); }
  uint32_t *memory(size_t lane) { return &memories_[lane * stride_]; }

  // Turns blocks of slots into a word for each lane, which `word` finds, and back.
  void transpose(size_t first, size_t blocks);
  uint64_t &word(size_t first, size_t block, size_t lane) {
    return slot(first + kBlock * block + lane % 64)[lane / 64];
  }

  // Runs a cycle, but for its writes. Only the `active` lanes read their memories.
  void step(const Row &active);

  // Calls write(lane, word, data, enables) for each write of that cycle.
  template <typename Write>
  void each_write(const Row &active, Write write) {
    for (const Program::Port &port : program_.writes) {
      Row &writing = scratch_;
      uint64_t any = 0;
      for (size_t i = 0; i < width; ++i) {
        writing[i] = 0;
        for (size_t bit = 0; bit < 32; ++bit) writing[i] |= slot(port.slot + kBlock + bit)[i];
        any |= writing[i] &= active[i];
      }
      if (!any) continue;
      transpose(port.slot, 2);
      each(writing, [&](size_t lane) {
        const uint64_t both = word(port.slot, 0, lane);
        const uint32_t address = both & port.address_mask;
        if (address >= port.words) return;
        write(lane, port.first + address, uint32_t(both >> 32), uint32_t(word(port.slot, 1, lane)));
      });
    }
  }

  template <typename Visit>
  static void each(const Row &lanes, Visit visit) {
    for (size_t i = 0; i < lanes.size(); ++i) {
      for (uint64_t bits = lanes[i]; bits; bits &= bits - 1) visit(64 * i + __builtin_ctzll(bits));
    }
  }

  const size_t width;

 private:
  const Program &program_;
  const size_t stride_;
  Row storage_, scratch_;
  uint64_t *slots_;
  std::unique_ptr<uint32_t[]> memories_;
};
