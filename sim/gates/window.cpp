#include "window.h"

#include <algorithm>
#include <utility>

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

  // By node: its own test, the first of the tests that follow it, and the last cycle to read it
  std::vector<uint32_t> own(graph.size(), kNone), following(own), read_in(graph.size());
  std::vector<uint32_t> next_test(tests.size());
  operations.reserve(graph.size());
  for (size_t at = marks.size() - 1; at > 0; --at) {
    const Mark from = marks[at - 1], to = marks[at];
    Cycle cycle{0, 0, counting ? 0 : to.tests - from.tests, counting && to.tests > from.tests};
    const auto emit = [&](uint32_t a, uint32_t b, uint32_t out, Graph::Kind kind, uint32_t test) {
      operations.push_back({slot.use(a), slot.use(b), out << 3 | kind});
      if (test != kNone) tests[test].result = counters;
      ++cycle.gates, counters += cycle.counted;
    };

    for (uint32_t test = from.tests; !counting && test < to.tests; ++test) {
      for (uint32_t i = numbers[test].first; i < numbers[test].first + numbers[test].bits; ++i) {
        planes[i] = slot.use(planes[i] >> 1) << 1 | (planes[i] & 1);
      }
    }

    // A gate of this cycle is counted as it is computed. A toggle follows the gate that toggled,
    // while that is in cache, and the tests of older nodes open the cycle.
    const auto is_new_gate = [&](uint32_t node) {
      return node >= from.nodes && graph[node].is_gate();
    };
    for (uint32_t node = from.nodes; cycle.counted && node < to.nodes; ++node) {
      if (graph[node].is_gate()) read_in[graph[node].a] = read_in[graph[node].b] = at;
    }
    for (uint32_t test = from.tests; cycle.counted && test < to.tests; ++test) {
      const uint32_t node = tests[test].result, a = graph[node].a, b = graph[node].b;
      if (!is_new_gate(node)) {
        next_test[test] = std::exchange(following[0], test);
      } else if (graph[node].kind == Graph::kXor && read_in[node] != at && !slot.has(node)) {
        const uint32_t leader = is_new_gate(b) ? b : is_new_gate(a) ? a : 0;
        next_test[test] = std::exchange(following[leader], test);
      } else {
        own[node] = test;
      }
    }
    const auto emit_following = [&](uint32_t leader) {
      for (uint32_t test = std::exchange(following[leader], kNone); test != kNone;) {
        const uint32_t node = tests[test].result;
        const bool toggle = is_new_gate(node);
        emit(toggle ? graph[node].a : node, toggle ? graph[node].b : 0, kSpareSlot, Graph::kXor,
             test);
        test = next_test[test];
      }
    };
    for (uint32_t node = to.nodes; node-- > from.nodes;) {
      const Graph::Node &gate = graph[node];
      emit_following(node);
      if (!gate.is_gate() || (!slot.has(node) && own[node] == kNone)) continue;
      emit(gate.a, gate.b, slot.define(node), gate.kind, own[node]);
    }
    emit_following(0);
    while (cycle.counted && cycle.gates % kGroup) emit(0, 0, kSpareSlot, Graph::kXor, kNone);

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
