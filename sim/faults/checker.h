// The checker of redundant harts, which a single core does not have.
#pragma once

#include "../soc/signals.h"

class Checker {
 public:
  explicit Checker(const VerilatedContext &context) {
    const std::string scope = "g_cluster.u_cluster.u_checker";
    if (!find_scope(context, scope)) return;
    differs_ = find_signal<uint8_t>(context, scope, "differs");
    mismatch_ = find_signal<uint8_t>(context, scope, "mismatch_o");
  }

  bool exists() const { return differs_; }
  // A faulty hart 0 may trap for a reason of its own, a cycle before the checker would make it.
  bool objects() const { return exists() && (*differs_ || *mismatch_); }

 private:
  const uint8_t *differs_ = nullptr, *mismatch_ = nullptr;
};
