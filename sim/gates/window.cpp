#include "window.h"

#include <algorithm>

namespace {

constexpr uint32_t kNone = ~0u;

// Hands out slots while the program is written from its end: at a node's last use it takes one,
// and where it is computed it gives it back.
class Slots {
 public:
  Slots(size_t nodes, uint32_t &count) : slot_(nodes, kNone), count_(count) {
    slot_[0] = kZeroSlot;
  }

  bool has(uint32_t node) const { return slot_[node] != kNone; }

  uint32_t use(uint32_t node) {
    if (has(node)) return slot_[node];
    if (free_.empty()) free_.push_back(count_++);
    slot_[node] = free_.back();
    free_.pop_back();
    return slot_[node];
  }

  uint32_t define(uint32_t node) {
    if (!has(node)) return kSpareSlot;
    free_.push_back(slot_[node]);
    return slot_[node];
  }

 private:
  std::vector<uint32_t> slot_, free_;
  uint32_t &count_;
};

}  // namespace

Window::Window(const Graph &graph, Observer &observer, const std::vector<Mark> &marks,
               const std::vector<Kept> &kept)
    : tests(observer.tests), stories(observer.stories), planes(observer.planes) {
  const bool counting = observer.mode == Observer::kCounts;
  Slots slot(graph.size(), slots);
  for (const Kept &each : kept) {
    rows = std::max(rows, each.row + 1);
    if (graph[each.node].kind != Graph::kRow) stores.push_back({each.row, slot.use(each.node)});
  }
  for (const Sample &each : observer.samples)
    numbers.push_back({each.first, each.bits, each.offset});

  std::vector<uint32_t> test_of(graph.size(), kNone), operand_in(graph.size());
  operations.reserve(graph.size());
  for (size_t at = marks.size() - 1; at > 0; --at) {
    const Mark from = marks[at - 1], to = marks[at];
    Cycle cycle{0, 0, 0, counting ? 0 : to.tests - from.tests, counting && to.tests > from.tests};
    const auto emit = [&](uint32_t &count, Operation operation, uint32_t test) {
      operations.push_back(operation);
      if (test != kNone) tests[test].result = counters;
      ++count, counters += cycle.counted;
    };
    const auto pad = [&](uint32_t &count) {
      while (cycle.counted && count % kGroup) emit(count, {0, 0, kSpareSlot << 3}, kNone);
    };

    for (uint32_t test = from.tests; !counting && test < to.tests; ++test) {
      for (uint32_t i = numbers[test].first; i < numbers[test].first + numbers[test].bits; ++i) {
        planes[i] = slot.use(planes[i] >> 1) << 1 | (planes[i] & 1);
      }
    }

    // A gate of this cycle is counted as it is computed, unless it is only a toggle.
    for (uint32_t node = from.nodes; cycle.counted && node < to.nodes; ++node) {
      if (graph[node].is_gate()) operand_in[graph[node].a] = operand_in[graph[node].b] = at;
    }
    for (uint32_t test = to.tests; cycle.counted && test-- > from.tests;) {
      const uint32_t node = tests[test].result;
      const Graph::Node &gate = graph[node];
      if (node < from.nodes || !gate.is_gate()) {
        emit(cycle.differences, {slot.use(node), kZeroSlot, 0}, test);
      } else if (gate.kind == Graph::kXor && operand_in[node] != at && !slot.has(node)) {
        emit(cycle.differences, {slot.use(gate.a), slot.use(gate.b), 0}, test);
      } else {
        test_of[node] = test;
      }
    }
    pad(cycle.differences);

    for (uint32_t node = to.nodes; node-- > from.nodes;) {
      const Graph::Node &gate = graph[node];
      if (!gate.is_gate() || (!slot.has(node) && test_of[node] == kNone)) continue;
      const uint32_t out = slot.define(node) << 3 | gate.kind;
      emit(cycle.gates, {slot.use(gate.a), slot.use(gate.b), out}, test_of[node]);
    }
    pad(cycle.gates);

    for (uint32_t node = to.nodes; node-- > from.nodes;) {
      if (graph[node].kind != Graph::kRandom || !slot.has(node)) continue;
      draws.push_back({uint64_t(graph[node].b) << 32 | graph[node].a, slot.define(node)});
      ++cycle.draws;
    }
    cycles.push_back(cycle);
  }
  for (uint32_t node = 1; node < marks[0].nodes; ++node) {
    if (slot.has(node)) loads.push_back({graph[node].a, slot.define(node)});
  }

  std::reverse(cycles.begin(), cycles.end());
  std::reverse(draws.begin(), draws.end());
  std::reverse(operations.begin(), operations.end());
  for (size_t i = 0; counting && i < tests.size(); ++i) {
    tests[i].result = counters - 1 - tests[i].result;
  }
}

Program Window::program() const {
  const auto view = [](const auto &items) {
    return View<typename std::decay_t<decltype(items)>::value_type>{items.data(),
                                                                    items.data() + items.size()};
  };
  return {view(loads),       view(stores),   view(cycles), draws.data(),
          operations.data(), numbers.data(), planes.data()};
}
