#include "probes.h"

#include <algorithm>
#include <tuple>

namespace {

unsigned width(const VerilatedVar &signal) {
#if VERILATOR_VERSION_INTEGER >= 5032000
  return signal.entBits();
#else
  return signal.packed().elements();
#endif
}

int first_index(const VerilatedVar &signal) {
#if VERILATOR_VERSION_INTEGER >= 5032000
  return signal.udims() == 1 ? signal.low(0) : 0;
#else
  return signal.udims() == 1 ? signal.low(1) : 0;
#endif
}

void add_signal(std::vector<Probe> &probes, const std::string &name, const VerilatedVar &signal) {
  const auto *data = static_cast<const uint8_t *>(signal.datap());
  const unsigned size = signal.entSize(), piece = std::min(size, 4u);
  for (size_t element = 0; element < signal.totalSize() / size; ++element) {
    std::string label = name;
    if (signal.udims()) {
      const int first = first_index(signal);
      label += "[" + std::to_string(first + element) + "]";
    }
    for (unsigned offset = 0; offset < size; offset += piece) {
      const std::string bits = size > 4 ? "[" + std::to_string(8 * offset) + "+:32]" : "";
      probes.push_back({label + bits, data + element * size + offset, piece,
                        std::min(32u, width(signal) - 8 * offset)});
    }
  }
}

bool is_bank(const VerilatedVar &signal, const Ram &ram) {
  return std::any_of(ram.banks().begin(), ram.banks().end(),
                     [&](const Ram::Bank &bank) { return bank.words == signal.datap(); });
}

}  // namespace

std::vector<Probe> find_probes(VerilatedContext &context, const Ram &ram) {
  const std::string top = "TOP.board.u_soc";
  std::vector<Probe> probes;
  for (const auto &[path, scope] : *context.scopeNameMap()) {
    const std::string prefix = std::string(path) + ".";
    if (prefix.rfind(top + ".", 0) != 0 || !scope->varsp()) continue;
    for (const auto &[name, signal] : *scope->varsp()) {
      if (signal.isParam() || is_bank(signal, ram)) continue;
      add_signal(probes, prefix.substr(top.size() + 1) + name, signal);
    }
  }
  std::stable_sort(probes.begin(), probes.end(), [](const Probe &a, const Probe &b) {
    return std::tie(a.bytes, a.data) < std::tie(b.bytes, b.data);
  });
  return probes;
}
