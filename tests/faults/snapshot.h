// The whole state of a simulated SoC, RAM included, to go back to.
#pragma once

#include <Vboard__Syms.h>
#include <Vboard___024root.h>

#include <cstring>
#include <vector>

#include "../../sim/soc/simulator.h"

// The bytes go back into the object that they came from, so the pointers among them stay valid.
class Snapshot {
 public:
  void take(const Simulator &sim) {
    const auto *state = reinterpret_cast<const uint8_t *>(sim.soc.rootp->vlSymsp);
    state_.assign(state, state + sizeof(Vboard__Syms));
    cycle_ = sim.cycle;
  }

  void restore(Simulator &sim) const {
    std::memcpy(static_cast<void *>(sim.soc.rootp->vlSymsp), state_.data(), state_.size());
    sim.cycle = cycle_;
  }

 private:
  std::vector<uint8_t> state_;
  uint64_t cycle_ = 0;
};
