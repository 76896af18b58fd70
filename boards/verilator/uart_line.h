// The host's end of the serial line, one clock cycle at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

class UartLine {
 public:
  std::deque<uint8_t> to_send;
  std::deque<uint8_t> received;

  // The level to put on the SoC's receive pin in this cycle.
  bool drive() {
    if (send_left_ == 0) {
      if (to_send.empty()) return true;
      send_frame_ = 0x200 | to_send.front() << 1;
      to_send.pop_front();
      send_left_ = kFrameCycles;
    }
    return send_frame_ >> (kFrameCycles - send_left_--) / kBitCycles & 1;
  }

  // Takes the level of the SoC's transmit pin, and says whether it completed a byte.
  bool sample(bool level) {
    if (receive_age_ == 0 && level) return false;
    const unsigned bit = receive_age_ / kBitCycles;
    if (receive_age_++ % kBitCycles != kBitCycles / 2) return false;
    if (bit < 9) {
      receive_byte_ = receive_byte_ >> 1 | level << 7;
      return false;
    }
    receive_age_ = 0;
    if (level) received.push_back(receive_byte_);
    return level;
  }

 private:
  static constexpr unsigned kBitCycles = CLOCKS_PER_BIT;
  static constexpr unsigned kFrameCycles = 10 * kBitCycles;

  unsigned send_frame_ = 0, send_left_ = 0, receive_age_ = 0;
  uint8_t receive_byte_ = 0;
};
