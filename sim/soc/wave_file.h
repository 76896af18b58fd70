// Verilator aborts the process if it cannot write waveforms. This file notes the failure instead.
#pragma once

#include <verilated_vcd_c.h>

#include <cerrno>

class WaveFile : public VerilatedVcdFile {
 public:
  ssize_t write(const char *data, ssize_t size) override {
    if (error) return size;
    const ssize_t written = VerilatedVcdFile::write(data, size);
    if (written >= 0 || errno == EAGAIN || errno == EINTR) return written;
    error = errno;
    return size;
  }

  int error = 0;
};
