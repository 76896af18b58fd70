#include "simulator.h"

#include <cstring>

#include "../checks.h"

namespace {

// A context starts a worker thread for each core unless it is told otherwise.
VerilatedContext *single_threaded(VerilatedContext &context) {
  context.threads(1);
#ifdef TESSERA_WAVES
  context.traceEverOn(true);
#endif
  return &context;
}

// Another core may be too slow for bytes that come back to back.
#ifdef TESSERA_GUEST
constexpr bool kWaitsForUart = true;
#else
constexpr bool kWaitsForUart = false;
#endif

struct BrokenAssertion {
  const char *name;
};

}  // namespace

void assertion_failed(const char *name) { throw BrokenAssertion{name}; }

void Simulator::checked_tick() {
  try {
    tick();
  } catch (const BrokenAssertion &broken) {
    if (!broken_assertion) broken_assertion = broken.name;
  }
}

Simulator::Simulator()
    : soc(single_threaded(context)),
      tracer(context),
      profiler(context, tracer),
      ram(context),
      uart_slow_(find_signal<uint8_t>(context, "u_uart", "slow_q")),
      uart_full_(find_signal<uint8_t>(context, "u_uart", "full_q")) {}

Simulator::~Simulator() {
  // The model unregisters its scopes from the thread's current context, which must be its own.
  Verilated::threadContextp(&context);
  soc.final();
}

void Simulator::reset(const uint8_t *seed) {
  soc.uart_rx_i = 1;
  soc.rst_i = 1;
  for (int i = 0; i < 8; ++i) checked_tick();
  soc.rst_i = 0;
  std::memcpy(soc.seed_i.data(), seed, kSeedBytes);
  soc.seed_valid_i = 1;
  checked_tick();
  soc.seed_valid_i = 0;
  cycle = 0;
}

Stop Simulator::run(uint64_t limit, bool until_frame) {
  for (; limit && !soc.exited_o && !broken_assertion; --limit) {
    uart.slow = *uart_slow_;
    if (kWaitsForUart) uart.pace(*uart_full_);
    soc.uart_rx_i = uart.drive();
    checked_tick();
    if (tracing) {
      const uint32_t offset = tracer.pc() - kRamBase;
      tracer.observe(cycle, offset < ram.bytes() ? ram.word(offset / 4) : 0);
    }
    if (profiling) profiler.observe();
    if (uart.sample(soc.uart_tx_o) && until_frame && uart.received.back() == 0) return Stop::kFrame;
    if (breakpoint && tracer.retiring() && tracer.pc() == breakpoint) {
      breakpoint = 0;
      return Stop::kBreakpoint;
    }
  }
  return soc.exited_o ? Stop::kExited : Stop::kLimit;
}

bool Simulator::write_waves([[maybe_unused]] const char *path) {
#ifdef TESSERA_WAVES
  waves_ = std::make_unique<VerilatedVcdC>(&wave_file_);
  soc.trace(waves_.get(), 99);
  waves_->open(path);
  return waves_->isOpen();
#else
  return false;
#endif
}

int Simulator::end_waves() {
#ifdef TESSERA_WAVES
  waves_.reset();
  return wave_file_.error;
#else
  return 0;
#endif
}
