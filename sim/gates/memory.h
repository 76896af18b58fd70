// Block RAM whose cells hold literals. An address that depends on data becomes a decoder over the
// words that it can reach, so the folded program needs no operation but gates.
#pragma once

#include <array>
#include <set>

#include "graph.h"

using Word = std::array<Lit, 32>;

class Memory {
 public:
  // The nets of a port. Its memory is the words from `first` on.
  struct Port {
    uint32_t first, words, address_bits;
    std::array<uint32_t, 32> address, data, enable;
  };

  // The lines of words that a port has reached in the pilot traces
  using Reach = std::set<uint32_t>;

  Memory(Guesses &guesses, const std::vector<uint32_t> &contents);

  Word read(const Port &port, const Word &address, Reach &reach);
  void write(const Port &port, const Word &address, const Word &data, const Word &enable,
             Reach &reach);

  size_t size() const { return words_.size(); }
  const Word &operator[](size_t index) const { return words_[index]; }
  void set(size_t index, const Word &word);

  // Visits every cell that may hold more than a constant.
  template <typename Visit>
  void each_cell(Visit visit) {
    for (uint32_t index : symbolic_) {
      for (Lit &cell : words_[index]) visit(cell);
    }
  }

 private:
  struct Line {
    uint32_t word;
    Lit selected;
  };

  const std::vector<Line> &decode(const Port &port, const Word &address, Lit active, Reach &reach);
  void split(const Word &address, int bit, Lit selected, size_t first, size_t end);

  Guesses &guesses_;
  Graph &graph_;
  std::vector<Word> words_;
  std::set<uint32_t> symbolic_;
  std::vector<Line> lines_;
};
