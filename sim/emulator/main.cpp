// Runs a board's top level behind a pseudo-terminal: emulator MASTER_FD [+plusargs]
//
// Each byte on standard input is a command: `r` presses the reset button, and any other does
// nothing. The answer is a line: the cycle, the trigger's level, the number of its finished pulses
// and the length of the last. The end of the input ends the program, so it dies with its parent.
#include <poll.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "Vtop.h"
#include "Vtop__Dpi.h"
#include "line.h"
#include "terminal.h"

namespace {

constexpr unsigned kSliceCycles = 2048;
constexpr unsigned kPressCycles = 4096;
constexpr size_t kMostQueued = 1 << 20;

// A program that has done nothing for kIdleCycles but poll the UART, in a loop too short to hold
// other work, is waiting for the host. It then gets one slice after each rest.
constexpr unsigned kPollLoopCycles = 8;
constexpr uint64_t kIdleCycles = 20000 + 60ull * CLOCK_HZ / BAUD;
constexpr int kRestMilliseconds = 20;

// The boot ROM answers a broken request only when it has counted out a long silence, so there is
// no rest for that long while the host has had the last word.
constexpr uint64_t kAnswerCycles = 170000ull * CLOCK_HZ / BAUD;

bool polled;

template <class Top>
void set_clock(Top &top, bool level) {
  top.clk_i = level;
  if constexpr (requires { top.clk_n_i; }) top.clk_n_i = !level;
  top.eval();
}

// A ULX3S keeps its bitstream only while the ESP32's GPIO0 is high, on either version's pin.
template <class Top>
bool is_taken_over(const Top &top) {
  if constexpr (requires { top.esp32_l2_o; }) return !top.esp32_l2_o || !top.esp32_f1_o;
  return false;
}

class Board {
 public:
  Board(VerilatedContext &context, const Terminal &terminal) : top_(&context), terminal_(terminal) {
    top_.button_i = !BUTTON_ACTIVE;
  }

  bool idle() const {
    return cycle_ - last_work_ > (host_spoke_last_ ? kAnswerCycles : kIdleCycles);
  }

  void run(unsigned cycles) {
    const std::string bytes = transmitter_.waiting() < kMostQueued ? terminal_.take() : "";
    bit_cycles_ = static_cast<double>(CLOCK_HZ) / terminal_.baud();
    for (const char byte : bytes) transmitter_.queue(byte, bit_cycles_);
    while (cycles--) tick();
    if (is_taken_over(top_)) {
      std::puts("the ESP32 has replaced the bitstream, because its GPIO0 is low");
      std::exit(EXIT_FAILURE);
    }
    terminal_.give(receiver_.received);
    receiver_.received.clear();
    terminal_.show_time(rested_microseconds_ + cycle_ * 1e6 / CLOCK_HZ);
  }

  void note_rest() { rested_microseconds_ += 1000 * kRestMilliseconds; }

  void press_button() {
    top_.button_i = BUTTON_ACTIVE;
    run(kPressCycles);
    top_.button_i = !BUTTON_ACTIVE;
  }

  void report() const {
    std::printf("%" PRIu64 " %d %" PRIu64 " %" PRIu64 "\n", cycle_, top_.trigger_o, pulses_,
                last_pulse_);
    std::fflush(stdout);
  }

 private:
  void tick() {
    top_.uart_rx_i = transmitter_.drive();
    set_clock(top_, false);
    set_clock(top_, true);
    receiver_.sample(top_.uart_tx_o, bit_cycles_);
    cycle_++;

    if (top_.trigger_o) {
      high_cycles_++;
    } else if (high_cycles_) {
      pulses_++;
      last_pulse_ = std::exchange(high_cycles_, 0);
    }

    host_spoke_last_ = transmitter_.waiting() || (host_spoke_last_ && top_.uart_tx_o);
    if (std::exchange(polled, false)) last_poll_ = cycle_;
    if (cycle_ - last_poll_ >= kPollLoopCycles || transmitter_.waiting() || !top_.uart_tx_o) {
      last_work_ = cycle_;
    }
  }

  Vtop top_;
  const Terminal &terminal_;
  Transmitter transmitter_;
  Receiver receiver_;
  double bit_cycles_ = 1;
  bool host_spoke_last_ = false;
  uint64_t cycle_ = 0, last_poll_ = 0, last_work_ = 0, rested_microseconds_ = 0;
  uint64_t high_cycles_ = 0, pulses_ = 0, last_pulse_ = 0;
};

}  // namespace

void emulator_polled() { polled = true; }

int main(int argc, char **argv) {
  if (argc < 2) return EXIT_FAILURE;
  VerilatedContext context;
  context.commandArgs(argc, argv);
  const Terminal terminal(std::atoi(argv[1]));
  Board board(context, terminal);

  while (!context.gotFinish()) {
    board.run(kSliceCycles);
    pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0}, {terminal.fd, POLLIN, 0}};
    const bool idle = board.idle();
    if (poll(inputs, 2, idle ? kRestMilliseconds : 0) == 0 && idle) board.note_rest();
    if (inputs[0].revents) {
      char command;
      if (read(STDIN_FILENO, &command, 1) != 1) return EXIT_SUCCESS;
      if (command == 'r') board.press_button();
      board.report();
    }
  }
  return EXIT_FAILURE;
}
