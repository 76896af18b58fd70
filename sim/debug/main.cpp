// Runs debug_board behind OpenOCD's remote_bitbang protocol, and prints what its UART sends.
//
// Usage: server LISTENER TRANSPORT. The first is an inherited socket that already listens.
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "../uart_line.h"
#include "Vdebug_board.h"

namespace {

constexpr int kCyclesPerLevel = 6;  // of TCK: the fewest that jtag_dtm allows
constexpr int kCyclesPerPoll = 500;
constexpr int kHaltedPollMs = 10;

class Board {
 public:
  explicit Board(int transport) : top_(single_threaded(context_)) {
    top_.transport_i = transport;
    top_.power_on_i = 1;
    for (int i = 0; i < 8; ++i) tick();
    top_.power_on_i = 0;
  }

  void run(int cycles) {
    while (cycles--) {
      const bool had_exited = top_.exited_o;
      tick();
      if (top_.exited_o && !had_exited) {
        std::fprintf(stderr, "The program exited with status %d.\n", top_.exit_code_o);
      }
      uart_.slow = top_.uart_slow_o;
      // The boot ROM's records are not for people.
      if (!uart_.sample(top_.uart_tx_o || !top_.in_program_o)) continue;
      std::putchar(uart_.received.back());
      std::fflush(stdout);
      uart_.received.clear();
    }
  }

  void drive(int pins) {
    top_.tck_i = pins >> 2 & 1;
    top_.tms_i = pins >> 1 & 1;
    top_.tdi_i = pins & 1;
    run(kCyclesPerLevel);
  }

  bool tdo() const { return top_.tdo_o; }
  bool halted() const { return top_.halted_o; }

 private:
  static VerilatedContext *single_threaded(VerilatedContext &context) {
    context.threads(1);
    return &context;
  }

  void tick() {
    top_.clk_i = 0;
    top_.eval();
    top_.clk_i = 1;
    top_.eval();
  }

  VerilatedContext context_;
  Vdebug_board top_;
  UartLine uart_;
};

// The clock runs on between requests. A halted hart has little to do, so then it runs slowly.
void run_until_readable(Board &board, int socket) {
  pollfd wanted{socket, POLLIN, 0};
  while (poll(&wanted, 1, board.halted() ? kHaltedPollMs : 0) <= 0) board.run(kCyclesPerPoll);
}

// The board has no LED and no reset wires, so their requests are ignored.
void serve(Board &board, int client) {
  for (char requests[4096];;) {
    run_until_readable(board, client);
    const ssize_t count = read(client, requests, sizeof requests);
    if (count <= 0) return;
    std::string replies;
    for (const char request : std::string(requests, count)) {
      if (request >= '0' && request <= '7') board.drive(request - '0');
      if (request == 'R') replies += board.tdo() ? '1' : '0';
      if (request == 'Q') return;
    }
    if (send(client, replies.data(), replies.size(), MSG_NOSIGNAL) < 0) return;
  }
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::fputs("usage: server LISTENER TRANSPORT\n", stderr);
    return 2;
  }
  const int listener = std::atoi(argv[1]);
  Board board(std::atoi(argv[2]));
  for (int client; (client = accept(listener, nullptr, nullptr)) >= 0; close(client)) {
    serve(board, client);
  }
  std::perror("accept");
  return 1;
}
