// Every named signal of the SoC, in pieces of up to 32 bits, found through Verilator's own tables.
#pragma once

#include <string>
#include <vector>

#include "../soc/ram.h"

struct Probe {
  std::string name;
  const uint8_t *data;
  unsigned bytes;  // 1, 2 or 4
  unsigned bits;
};

// The list is sorted by size and address. The RAM's arrays are not in it.
std::vector<Probe> find_probes(VerilatedContext &context, const Ram &ram);
