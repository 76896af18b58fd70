// The master side of the pseudo-terminal that stands for the board's serial port.
#pragma once

#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdint>
#include <string>

class Terminal {
 public:
  const int fd;

  explicit Terminal(int master) : fd(master) { fcntl(fd, F_SETFL, O_NONBLOCK); }

  // Only termios2 can express a rate that has no B constant.
  unsigned baud() const {
    termios2 settings{};
    ioctl(fd, TCGETS2, &settings);
    return settings.c_ospeed ? settings.c_ospeed : 1;
  }

  std::string take() const {
    char bytes[4096];
    const ssize_t count = read(fd, bytes, sizeof bytes);
    return {bytes, count > 0 ? static_cast<size_t>(count) : 0};
  }

  // What the host leaves unread for too long is lost, as in an adapter.
  void give(const std::string &bytes) const {
    if (bytes.empty()) return;
    [[maybe_unused]] const ssize_t count = write(fd, bytes.data(), bytes.size());
  }

  // A serial port has no use for a window size, so it carries the board's time to the host:
  // see tools/tessera/serial/clock.py.
  void show_time(uint64_t microseconds) const {
    const winsize size{kMark, static_cast<uint16_t>(microseconds),
                       static_cast<uint16_t>(microseconds >> 16),
                       static_cast<uint16_t>(microseconds >> 32)};
    ioctl(fd, TIOCSWINSZ, &size);
  }

 private:
  static constexpr uint16_t kMark = 0x7e55;
};
