#include "program.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace {

// A value goes to a slot of its own, once the node `after` is done.
struct Copy {
  uint32_t after;
  Lit from;
  size_t to;
};

}  // namespace

Program::Program(const Logic &logic, const std::vector<Lit> &watched) {
  const auto &nodes = logic.nodes;
  const size_t flops = logic.flops();
  std::vector<size_t> slot_of(nodes.size());
  for (size_t i = 0; i < flops; ++i) slot_of[1 + i] = kFlops + i;
  slots = kFlops + kBlock * blocks(flops);

  // The last node to need each, or 0
  std::vector<uint32_t> needed_by(nodes.size());
  std::vector<Copy> copies;
  const auto need = [&](Lit lit, uint32_t by) {
    needed_by[lit >> 1] = std::max(needed_by[lit >> 1], by);
  };
  const auto output = [&](const Lit *lits, size_t count, size_t slot) {
    for (size_t i = 0; i < count; ++i) {
      copies.push_back({std::max<uint32_t>(lits[i] >> 1, flops), lits[i], slot + i});
      need(lits[i], copies.back().after);
    }
  };
  const auto reserve = [&](size_t bits) {
    return std::exchange(slots, slots + kBlock * blocks(bits));
  };
  const auto add_port = [&](std::vector<Port> &ports, const Logic::Port &port, size_t bits) {
    ports.push_back(
        {port.first, port.words, (1u << port.address_bits) - 1, uint32_t(reserve(bits)), 0});
    output(port.address.data(), port.address_bits, ports.back().slot);
    return ports.back().slot;
  };

  output(watched.data(), watched.size(), watch_slot = reserve(watched.size()));
  for (const Logic::Port &port : logic.writes) {
    const size_t slot = add_port(writes, port, 2 * kBlock);
    output(port.data.data(), 32, slot + 32);
    output(port.enable.data(), 32, slot + kBlock);
  }
  // A flip-flop that takes another's value takes it from a slot between, before either changes.
  std::vector<Copy> latches;
  const size_t between = slots;
  for (size_t i = 0; i < flops; ++i) {
    const Lit next = logic.next[i];
    if (next == 2 * (1 + i)) continue;
    if (next >= 2 && next >> 1 <= flops) {
      output(&next, 1, slots);
      latches.push_back({uint32_t(flops), Lit(2 * (nodes.size() + slots++ - between)), kFlops + i});
    } else {
      latches.push_back({std::max<uint32_t>(next >> 1, flops), next, kFlops + i});
      need(next, latches.back().after);
    }
  }
  for (size_t slot = between; slot < slots; ++slot) slot_of.push_back(slot);
  needed_by.resize(slot_of.size());
  slots = kBlock * blocks(slots);

  std::vector<int> port_at(nodes.size(), -1);
  auto port = logic.reads.rbegin();
  for (uint32_t node = nodes.size() - 1; node > flops; --node) {
    if (port != logic.reads.rend() && node == port->data[0] >> 1) {
      if (std::any_of(&needed_by[node], &needed_by[node + 32], [](uint32_t by) { return by; })) {
        port_at[node] = reads.size();
        const size_t slot = add_port(reads, *port, kBlock);
        for (size_t bit = 0; bit < 32; ++bit) slot_of[node + bit] = slot + bit;
      }
      ++port;
    } else if (needed_by[node] && nodes[node].select) {
      for (Lit input : {nodes[node].select, nodes[node].zero, nodes[node].one}) need(input, node);
    }
  }
  for (Copy &latch : latches) {
    latch.after = std::max(latch.after, needed_by[1 + latch.to - kFlops]);
    if (latch.from >> 1 > flops) need(latch.from, latch.after);
  }
  copies.insert(copies.end(), latches.begin(), latches.end());
  std::stable_sort(copies.begin(), copies.end(),
                   [](const Copy &a, const Copy &b) { return a.after < b.after; });

  // The slot freed last is used first, so that most values never leave the nearest cache.
  std::vector<size_t> free;
  std::vector<std::vector<uint32_t>> ending(nodes.size());
  std::vector<Port> in_order;
  const auto slot = [&](Lit lit) { return uint16_t(slot_of[lit >> 1]); };
  auto copy = copies.begin();
  for (uint32_t node = flops; node < nodes.size(); ++node) {
    const auto [select, zero, one] = nodes[node];
    if (port_at[node] >= 0) {
      in_order.push_back(reads[port_at[node]]);
      in_order.back().after = operations.size();
    } else if (select && needed_by[node]) {
      if (free.empty()) free.push_back(slots++);
      slot_of[node] = free.back();
      free.pop_back();
      ending[needed_by[node]].push_back(node);
      operations.push_back(
          {slot(select), slot(zero), slot(one), slot(2 * node), -int32_t(one & 1)});
    }
    for (; copy != copies.end() && copy->after == node; ++copy) {
      operations.push_back({1, 0, slot(copy->from), uint16_t(copy->to), -int32_t(copy->from & 1)});
    }
    for (uint32_t done : ending[node]) free.push_back(slot_of[done]);
  }
  reads = in_order;
  if (slots > UINT16_MAX) throw std::length_error("the netlist has too many flip-flops");
}
