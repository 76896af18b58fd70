// The host's end of the serial line, one clock cycle at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

class UartLine {
 public:
  std::deque<uint8_t> to_send;
  std::deque<uint8_t> received;
  bool slow = false;  // a sixth of the rate, from the next byte on

  // Holds the next byte back for two bit times, in which the last arrives, and while it is unread.
  void pace(bool unread) { held_ = send_left_ || unread ? 2 * bit_cycles() : held_ - (held_ > 0); }

  // The level to put on the SoC's receive pin in this cycle.
  bool drive() {
    if (send_left_ == 0) {
      if (to_send.empty() || held_) return true;
      send_frame_ = 0x200 | to_send.front() << 1;
      to_send.pop_front();
      send_bit_cycles_ = bit_cycles();
      send_left_ = 10 * send_bit_cycles_;
    }
    return send_frame_ >> (9 - --send_left_ / send_bit_cycles_) & 1;
  }

  // Takes the level of the SoC's transmit pin, and says whether it completed a byte.
  bool sample(bool level) {
    if (receive_age_ == 0) {
      if (level) return false;
      receive_bit_cycles_ = bit_cycles();
    }
    const unsigned bit = receive_age_ / receive_bit_cycles_;
    if (receive_age_++ % receive_bit_cycles_ != receive_bit_cycles_ / 2) return false;
    if (bit < 9) {
      receive_byte_ = receive_byte_ >> 1 | level << 7;
      return false;
    }
    receive_age_ = 0;
    if (level) received.push_back(receive_byte_);
    return level;
  }

 private:
  unsigned bit_cycles() const { return (slow ? 6 : 1) * CLOCKS_PER_BIT; }

  unsigned send_bit_cycles_ = 0, receive_bit_cycles_ = 0;
  unsigned send_frame_ = 0, send_left_ = 0, receive_age_ = 0, held_ = 0;
  uint8_t receive_byte_ = 0;
};
