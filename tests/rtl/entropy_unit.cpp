// Resets the unit for each line, and answers it with a line of JSON.
//
//   source N     runs the source for N cycles
//   health BITS  gives the number of samples that raised the alarm, or null
#include <cstdio>
#include <iostream>
#include <string>

#include "Ventropy_unit.h"

static void tick(Ventropy_unit &unit) {
  for (int level : {0, 1}) {
    unit.clk_i = level;
    unit.eval();
  }
}

static void run_source(Ventropy_unit &unit, int cycles) {
  std::string samples;
  int running = 0, failed = 0;
  std::printf("{\"seeds\": [");
  for (int cycle = 1, seeds = 0; cycle <= cycles; cycle++) {
    if (unit.sampled_o) samples += unit.sample_o ? '1' : '0';
    tick(unit);
    if (unit.running_o) running = cycle;
    failed = !unit.failed_o ? 0 : failed ? failed : cycle;
    if (unit.seed_valid_o) {
      std::printf("%s[%d, \"%04x%08x%08x\"]", seeds++ ? ", " : "", cycle, unit.seed_o[2],
                  unit.seed_o[1], unit.seed_o[0]);
    }
  }
  const bool wiped = !(unit.seed_o[0] | unit.seed_o[1] | unit.seed_o[2]);
  std::printf("], \"samples\": \"%s\", \"ran_until\": %d, \"failed_since\": %d, \"wiped\": %d}\n",
              samples.c_str(), running, failed, wiped);
}

static void run_health(Ventropy_unit &unit, const std::string &bits) {
  size_t taken = 0;
  unit.valid_i = 1;
  while (taken < bits.size() && !unit.alarm_o) {
    unit.sample_i = bits[taken++] == '1';
    tick(unit);
  }
  std::puts(unit.alarm_o ? std::to_string(taken).c_str() : "null");
}

int main(int argc, char **argv) {
  Verilated::commandArgs(argc, argv);
  Ventropy_unit unit;
  for (std::string command, argument; std::cin >> command >> argument;) {
    unit.rst_i = 1;
    tick(unit);
    unit.rst_i = 0;
    if (command == "source") {
      run_source(unit, std::stoi(argument));
    } else {
      run_health(unit, argument);
    }
  }
}
