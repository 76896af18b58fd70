#include "logic.h"

namespace {

// As in tools/tessera/gates/netlist.py
struct Gate {
  enum Kind : uint32_t { kAnd, kXor, kMux, kRandom, kRead } kind;
  uint32_t out, a, b, c;
};
struct Flop {
  uint32_t q, d;
};

}  // namespace

Logic::Logic(const Tables &tables, const Row &tied, const uint64_t *state)
    : writes(tables.get<Port>("writes")), nets_(tables.one<uint32_t>("nets")) {
  const auto flops = tables.get<Flop>("flops");
  const auto ports = tables.get<Port>("reads");
  nets_[1] = 1;
  nodes.resize(1 + flops.size());
  for (size_t i = 0; i < flops.size(); ++i) {
    nets_[flops[i].q] = bit_of(tied.data(), i) ? bit_of(state, i) : 2 * (1 + i);
  }
  for (const Gate &gate : tables.get<Gate>("gates")) {
    if (gate.kind == Gate::kRead) {
      Port port = ports[gate.a];
      const Bus nets = port.data;
      translate(port);
      for (size_t bit = 0; bit < 32; ++bit) {
        port.data[bit] = add({});
        if (nets[bit]) nets_[nets[bit]] = port.data[bit];
      }
      reads.push_back(port);
      continue;
    }
    const auto operand = [&](uint32_t x) { return nets_[x >> 1] ^ (x & 1); };
    const Lit a = operand(gate.a), b = operand(gate.b);
    const Lit out = gate.kind == Gate::kAnd   ? choose(a, 0, b)
                    : gate.kind == Gate::kXor ? choose(a, b, b ^ 1)
                                              : choose(operand(gate.c), a, b);
    nets_[gate.out >> 1] = out ^ (gate.out & 1);
  }
  for (Port &port : writes) translate(port);
  for (size_t i = 0; i < flops.size(); ++i) {
    const Lit own = 2 * (1 + i), d = nets_[flops[i].d];
    if (bit_of(tied.data(), i)) untied = choose(d ^ bit_of(state, i), untied, 1);
    next.push_back(bit_of(tied.data(), i) ? own : d);
  }
}

std::vector<Lit> Logic::of(const std::vector<uint32_t> &nets) const {
  std::vector<Lit> lits;
  for (uint32_t net : nets) lits.push_back(nets_[net]);
  return lits;
}

void Logic::translate(Port &port) const {
  for (Bus *bus : {&port.address, &port.data, &port.enable}) {
    for (Lit &each : *bus) each = nets_[each];
  }
}

Lit Logic::choose(Lit select, Lit zero, Lit one) {
  if (select & 1) return choose(select ^ 1, one, zero);
  if ((zero ^ select) < 2) zero &= 1;
  if ((one ^ select) < 2) one = ~one & 1;
  if (select == 0 || zero == one) return zero;
  const Lit inverted = zero & 1;
  if (zero < 2 && one < 2) return select ^ inverted;
  return add({select, zero ^ inverted, one ^ inverted}) ^ inverted;
}

Lit Logic::add(Node node) {
  nodes.push_back(node);
  return 2 * (nodes.size() - 1);
}
