// What a trace and a profile are made of. tools/tessera/simulator/soc.py has the same.
#pragma once

#include <cstdint>

struct TraceRecord {
  uint64_t cycle;
  uint32_t pc, word;
  uint32_t trapped;
  uint32_t destination;  // reg_ref_t of rtl/core/core_pkg.sv
  uint32_t even, odd;
};

enum Use { kRetiring, kBusy, kOperand, kAdder, kWaiting, kRefill, kUses };
