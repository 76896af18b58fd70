// Finds the model's public signals by their RTL names, the same way in every Verilator release.
#pragma once

#include <verilated.h>
#include <verilated_syms.h>

#include <cstdlib>
#include <string>

inline const VerilatedScope *find_scope(const VerilatedContext &context, const std::string &scope) {
  return context.scopeFind(("TOP.board.u_soc." + scope).c_str());
}

inline const VerilatedVar &find_variable(const VerilatedContext &context, const std::string &scope,
                                         const char *name) {
  const VerilatedScope *found = find_scope(context, scope);
  const VerilatedVar *signal = found ? found->varFind(name) : nullptr;
  if (!signal) {
    std::fprintf(stderr, "the RTL has no public signal %s.%s\n", scope.c_str(), name);
    std::abort();
  }
  return *signal;
}

template <typename T>
T *find_signal(const VerilatedContext &context, const std::string &scope, const char *name) {
  return static_cast<T *>(find_variable(context, scope, name).datap());
}
