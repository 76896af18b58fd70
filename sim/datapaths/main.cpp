// Reads the bytes of the inputs, runs one cycle, and writes those of the outputs, until the
// input ends. Flip-flops and memories start with random contents.
#include <cstdio>

#include "Vdatapaths.h"

template <typename... Ports>
static bool receive(Ports &...ports) {
  return (std::fread(&ports, sizeof ports, 1, stdin) && ...);
}

template <typename... Ports>
static void send(const Ports &...ports) {
  (std::fwrite(&ports, sizeof ports, 1, stdout), ...);
  std::fflush(stdout);
}

int main() {
  Verilated::randReset(2);
  Verilated::randSeed(1);
  Vdatapaths top;
  while (receive(top.rst_i, top.choice_i, top.start_i, top.x_i, top.y_i, top.read_i, top.write_i,
                 top.address_i, top.write_data_i)) {
    for (int level : {0, 1}) {
      top.clk_i = level;
      top.eval();
    }
    send(top.ready_o, top.done_o, top.z_o, top.read_data_o);
  }
}
