// Records each instruction that retires or traps, with the registers that it wrote.
#pragma once

#include <vector>

#include "signals.h"

// tools/tessera/simulator/soc.py has the same layout.
struct TraceRecord {
  uint64_t cycle;
  uint32_t pc, word;
  uint32_t trapped;
  uint32_t destination;  // reg_ref_t of rtl/core/core_pkg.sv
  uint32_t even, odd;
};

class Tracer {
 public:
  std::vector<TraceRecord> records;

  explicit Tracer(const VerilatedContext &context)
      : retire_(find_signal<uint8_t>(context, "u_core.u_control", "retire")),
        trap_(find_signal<uint8_t>(context, "u_core.u_control", "trap")),
        destination_(find_signal<uint8_t>(context, "u_core.u_control.u_selects", "writeback_rd_q")),
        pc_(find_signal<uint32_t>(context, "u_core.u_control", "execute_pc_q")),
        even_(find_signal<uint32_t>(context, "u_core.u_lane.g_bank[0].u_bank", "writeback_q")),
        odd_(find_signal<uint32_t>(context, "u_core.u_lane.g_bank[1].u_bank", "writeback_q")) {}

  uint32_t pc() const { return *pc_; }
  bool retiring() const { return *retire_; }
  bool trapping() const { return *trap_; }

  // An instruction's record is complete two cycles after its execute stage, at writeback.
  void observe(uint64_t cycle, uint32_t word) {
    TraceRecord &slot = in_flight_[cycle % 2];
    if (slot.cycle) {
      slot.destination = *destination_;
      slot.even = even_[0] | even_[1];
      slot.odd = odd_[0] | odd_[1];
      records.push_back(slot);
    }
    slot = {*retire_ || *trap_ ? cycle : 0, *pc_, word, *trap_, 0, 0, 0};
  }

 private:
  const uint8_t *retire_, *trap_, *destination_;
  const uint32_t *pc_, *even_, *odd_;
  TraceRecord in_flight_[2] = {};
};
