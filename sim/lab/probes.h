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

// A running hash of each probe's values. Two probes with the same hash were aliases, and a probe
// with the same hash in two traces did the same in both.
class Fingerprints {
 public:
  explicit Fingerprints(const std::vector<Probe> &probes);
  void clear();
  void update();
  void copy_to(uint32_t *out) const;

 private:
  // Neighbours in memory are hashed together, with whatever lies in the small gaps between them.
  struct Span {
    const uint8_t *data;
    unsigned bytes;
    size_t first, count;
  };

  std::vector<Span> spans_;
  std::vector<size_t> slots_;
  std::vector<uint32_t> hashes_;
};
