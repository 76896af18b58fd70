// A serial adapter, one cycle of the board's clock at a time. It keeps the host's baud rate and
// knows nothing of the board's, so a mismatch garbles bytes as it does on a wire.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

class Transmitter {
 public:
  void queue(uint8_t byte, double bit_cycles) {
    frames_.push_back({0x200u | byte << 1, bit_cycles});
  }
  size_t waiting() const { return frames_.size(); }

  // The level of the board's receive pin in this cycle.
  bool drive() {
    if (frames_.empty()) return true;
    Frame &frame = frames_.front();
    const bool level = frame.bits & 1;
    if (++age_ >= frame.bit_cycles) {
      age_ -= frame.bit_cycles;
      frame.bits >>= 1;
      if (!frame.bits) frames_.pop_front();
    }
    return level;
  }

 private:
  struct Frame {
    unsigned bits;
    double bit_cycles;
  };

  std::deque<Frame> frames_;
  double age_ = 0;
};

class Receiver {
 public:
  std::string received;

  // Takes the level of the board's transmit pin. Like most adapters, it passes on a byte that
  // lacks its stop bit.
  void sample(bool level, double bit_cycles) {
    const bool fell = last_ && !level;
    last_ = level;
    if (!bits_left_) {
      if (!fell) return;
      bits_left_ = kFrameBits;
      wait_ = bit_cycles / 2;
    }
    if (--wait_ > 0) return;
    wait_ += bit_cycles;
    if (bits_left_ == kFrameBits && level) {
      bits_left_ = 0;
    } else if (--bits_left_) {
      byte_ = byte_ >> 1 | level << 7;
    } else {
      received.push_back(byte_);
    }
  }

 private:
  static constexpr unsigned kFrameBits = 10;

  bool last_ = false;
  unsigned bits_left_ = 0;
  double wait_ = 0;
  uint8_t byte_ = 0;
};
