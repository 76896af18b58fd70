// Records each instruction that retires or traps, with the registers that it wrote.
#pragma once

#include <vector>

#include "records.h"
#include "signals.h"

constexpr char kControl[] = "u_core.u_control";

class Tracer {
 public:
  std::vector<TraceRecord> records;

  explicit Tracer(const VerilatedContext &context)
      : retire_(find_signal<uint8_t>(context, kControl, "retire")),
        trap_(find_signal<uint8_t>(context, kControl, "trap")),
        destination_(find_signal<uint8_t>(context, "u_core.u_control.u_selects", "writeback_rd_q")),
        sum_rd_(find_signal<uint8_t>(context, kControl, "sum_rd")),
        pc_(find_signal<uint32_t>(context, kControl, "execute_pc_q")),
        even_(find_signal<uint32_t>(context, "u_core.u_lane.g_bank[0].u_bank", "writeback_q")),
        odd_(find_signal<uint32_t>(context, "u_core.u_lane.g_bank[1].u_bank", "writeback_q")) {}

  uint32_t pc() const { return *pc_; }
  bool retiring() const { return *retire_; }
  bool trapping() const { return *trap_; }

  // An instruction's record is complete two cycles after its execute stage, at writeback. That of
  // a detached addition waits for its sum, and those of later instructions wait behind it.
  void observe(uint64_t cycle, uint32_t word) {
    Slot &slot = in_flight_[cycle % 2];
    if (slot.record.cycle) waiting_.push_back(slot.record);
    if (!waiting_.empty() && (slot.record.cycle || slot.collects)) {
      TraceRecord &record = slot.collects ? waiting_.front() : waiting_.back();
      record.destination = *destination_;
      record.even = even_[0] | even_[1];
      record.odd = odd_[0] | odd_[1];
    }
    awaits_sum_ = slot.detaches || (awaits_sum_ && !slot.collects);
    if (!awaits_sum_) {
      records.insert(records.end(), waiting_.begin(), waiting_.end());
      waiting_.clear();
    }
    const bool summing = *sum_rd_;
    const TraceRecord record{*retire_ || *trap_ ? cycle : 0, *pc_, word, *trap_, 0, 0, 0};
    slot = {record, summing && !summed_ && *retire_, summed_ && !summing};
    summed_ = summing;
  }

 private:
  struct Slot {
    TraceRecord record;
    bool detaches, collects;
  };

  const uint8_t *retire_, *trap_, *destination_, *sum_rd_;
  const uint32_t *pc_, *even_, *odd_;
  Slot in_flight_[2] = {};
  std::vector<TraceRecord> waiting_;
  bool summed_ = false, awaits_sum_ = false;
};
