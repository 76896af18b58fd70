// The trace and the profile of another core, from what its wrapper says.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "../soc/records.h"
#include "../soc/signals.h"

class Tracer {
 public:
  std::vector<TraceRecord> records;

  explicit Tracer(const VerilatedContext &context)
      : retire_(find_signal<uint8_t>(context, "u_core", "retire_o")),
        pc_(find_signal<uint32_t>(context, "u_core", "pc_o")),
        result_(find_signal<uint32_t>(context, "u_core", "result_o")) {}

  uint32_t pc() const { return *pc_; }
  bool retiring() const { return *retire_; }

  void observe(uint64_t cycle, uint32_t word) {
    if (!*retire_) return;
    const uint32_t opcode = word & 0x7f, rd = word >> 7 & 31;
    const bool writes = rd && opcode != 0x23 && opcode != 0x63;
    const uint32_t destination = writes ? rd / 2 << 2 | 1 << rd % 2 : 0;
    records.push_back({cycle, *pc_, word, 0, destination, *result_, *result_});
  }

 private:
  const uint8_t *retire_;
  const uint32_t *pc_, *result_;
};

class Profiler {
 public:
  std::map<uint32_t, std::array<uint64_t, kUses>> cycles;  // by address

  Profiler(const VerilatedContext &, const Tracer &tracer) : tracer_(tracer) {}

  void observe() { ++cycles[tracer_.pc()][tracer_.retiring() ? kRetiring : kBusy]; }

 private:
  const Tracer &tracer_;
};
