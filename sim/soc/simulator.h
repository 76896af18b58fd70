// The simulated board: the Verilated SoC with its clock, reset, seed and serial line.
#pragma once

#include <Vboard.h>

#include <memory>

#include "../uart_line.h"
#include "ram.h"

#ifdef TESSERA_GUEST
#include "../guest/observers.h"
#else
#include "profiler.h"
#endif

#ifdef TESSERA_WAVES
#include "wave_file.h"
#endif

#define TESSERA_API extern "C" __attribute__((visibility("default")))

// Why run() returned. tools/tessera/simulator/soc.py has the same values.
enum class Stop : int { kLimit, kExited, kFrame, kBreakpoint };

class Simulator {
 public:
  static constexpr uint32_t kRamBase = 0x80000000;
  static constexpr size_t kSeedBytes = 10;

  Simulator();
  ~Simulator();

  // Resets the SoC, with RAM as it is, and seeds its generator.
  void reset(const uint8_t *seed);
  Stop run(uint64_t limit, bool until_frame);
  bool write_waves(const char *path);
  // Closes the waveforms, and returns the errno of the first write that failed, or 0.
  int end_waves();

  void tick() {
    soc.clk_i = 0;
    evaluate();
    soc.clk_i = 1;
    evaluate();
    ++cycle;
  }

  VerilatedContext context;
  Vboard soc;
  UartLine uart;
  Tracer tracer;
  Profiler profiler;
  Ram ram;
  uint64_t cycle = 0;
  bool tracing = false, profiling = false;
  uint32_t breakpoint = 0;                 // run() stops once when this instruction retires
  const char *broken_assertion = nullptr;  // the first, after which run() does nothing

 private:
  void checked_tick();

  void evaluate() {
    soc.eval_step();
#ifdef TESSERA_WAVES
    if (waves_) waves_->dump(half_cycles_++);
#endif
  }

  const uint8_t *const uart_slow_, *const uart_full_;
#ifdef TESSERA_WAVES
  WaveFile wave_file_;
  std::unique_ptr<VerilatedVcdC> waves_;
  uint64_t half_cycles_ = 0;
#endif
};
