// The probe for the word that a store overwrites in one bank of RAM.
#pragma once

#include "probes.h"

class StoreWatch {
 public:
  static std::vector<StoreWatch> for_each_bank(const VerilatedContext &context, const Ram &ram) {
    std::vector<StoreWatch> watches;
    for (const Ram::Bank &bank : ram.banks()) watches.push_back({context, bank, ram.bank_words()});
    return watches;
  }

  Probe probe() const {
    return {bank_.scope + ".words_q[stored]", reinterpret_cast<const uint8_t *>(&value_), 4, 32};
  }

  void clear() { value_ = 0; }

  void before_tick() {
    uint32_t address;
    std::memcpy(&address, address_, sizeof address);
    word_ = bank_.words + (address & last_word_);
    before_ = *word_;
    storing_ = *access_ & kWriteBytes;
  }

  // The probe toggles in the bits that a store changes. For weights it is the word after a store,
  // even an unchanged one, and zero in other cycles.
  void after_tick(bool weights) {
    value_ = weights ? (storing_ ? *word_ : 0) : value_ ^ before_ ^ *word_;
  }

 private:
  static constexpr uint8_t kWriteBytes = 0xf;  // the field `write` of access_t

  StoreWatch(const VerilatedContext &context, const Ram::Bank &bank, size_t words)
      : bank_(bank),
        address_(find_signal<uint8_t>(context, bank.scope, "address_i")),
        access_(find_signal<uint8_t>(context, bank.scope, "access_i")),
        last_word_(words - 1) {}

  const Ram::Bank &bank_;
  const uint8_t *address_, *access_;
  const uint32_t *word_ = nullptr;
  uint32_t last_word_, before_ = 0, value_ = 0;
  bool storing_ = false;
};
