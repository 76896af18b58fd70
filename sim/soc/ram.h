// The RAM as firmware sees it, whether it is one array or banks interleaved by words.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "signals.h"

class Ram {
 public:
  struct Bank {
    std::string scope;
    uint32_t *words;
  };

  explicit Ram(const VerilatedContext &context)
      : bank_words_(find_variable(context, "u_ram", "words_q").totalSize() / 4) {
    for (const std::string &scope : bank_scopes(context)) {
      banks_.push_back({scope, find_signal<uint32_t>(context, scope, "words_q")});
    }
    shift_ = __builtin_ctzl(banks_.size());
  }

  const std::vector<Bank> &banks() const { return banks_; }
  size_t bank_words() const { return bank_words_; }
  size_t words() const { return bank_words_ << shift_; }
  size_t bytes() const { return 4 * words(); }

  uint32_t &word(size_t index) const {
    return banks_[index & (banks_.size() - 1)].words[index >> shift_];
  }

  // The bytes must lie within RAM.
  void read(size_t offset, uint8_t *out, size_t size) const {
    each_piece(offset, size, [&](uint8_t *piece, size_t n) { out = std::copy_n(piece, n, out); });
  }

  void write(size_t offset, const uint8_t *data, size_t size) {
    each_piece(offset, size, [&](uint8_t *piece, size_t n) {
      std::memcpy(piece, data, n);
      data += n;
    });
  }

 private:
  static std::vector<std::string> bank_scopes(const VerilatedContext &context) {
    std::vector<std::string> scopes;
    for (std::string next = "u_ram"; find_scope(context, next);) {
      scopes.push_back(next);
      next = "g_cluster.u_cluster.g_bank[" + std::to_string(scopes.size()) + "].u_ram";
    }
    return scopes;
  }

  template <typename Visit>
  void each_piece(size_t offset, size_t size, Visit visit) const {
    for (const size_t end = offset + size; offset < end;) {
      const size_t count = shift_ ? std::min(end - offset, 4 - offset % 4) : size;
      visit(reinterpret_cast<uint8_t *>(&word(offset / 4)) + offset % 4, count);
      offset += count;
    }
  }

  std::vector<Bank> banks_;
  size_t bank_words_;
  unsigned shift_;
};
