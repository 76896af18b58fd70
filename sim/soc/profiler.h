// Charges each cycle of hart 0 to an instruction, with the reason if none retired in it.
#pragma once

#include <array>
#include <map>

#include "tracer.h"

class Profiler {
 public:
  std::map<uint32_t, std::array<uint64_t, kUses>> cycles;  // by address

  Profiler(const VerilatedContext &context, const Tracer &tracer)
      : tracer_(tracer),
        busy_(flag(context, "busy_i")),
        flush_(flag(context, "flush")),
        advance_(flag(context, "advance")),
        needs_result_(flag(context, "needs_result")),
        needs_adder_(flag(context, "needs_adder")),
        decode_pc_(find_signal<uint32_t>(context, kControl, "decode_pc_q")) {}

  // A bubble is charged to the instruction that waited a cycle ago, or else to the last jump.
  void observe() {
    const bool ends = tracer_.retiring() || tracer_.trapping();
    if (ends) last_pc_ = tracer_.pc();
    if (ends || *busy_) {
      ++cycles[tracer_.pc()][ends ? kRetiring : kBusy];
    } else {
      ++cycles[bubble_ == kRefill ? last_pc_ : waiting_pc_][bubble_];
    }
    const Use stall = *needs_result_ ? kOperand : *needs_adder_ ? kAdder : kWaiting;
    bubble_ = *flush_ || *advance_ ? kRefill : stall;
    waiting_pc_ = *decode_pc_;
  }

 private:
  static const uint8_t *flag(const VerilatedContext &context, const char *name) {
    return find_signal<uint8_t>(context, kControl, name);
  }

  const Tracer &tracer_;
  const uint8_t *busy_, *flush_, *advance_, *needs_result_, *needs_adder_;
  const uint32_t *decode_pc_;
  uint32_t last_pc_ = 0, waiting_pc_ = 0;
  Use bubble_ = kRefill;
};
