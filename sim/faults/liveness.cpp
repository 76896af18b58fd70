#include "liveness.h"

#include <utility>

namespace {

class Analysis {
 public:
  Analysis(const Tables &tables, const Logic &logic, const Course &course)
      : logic_(logic),
        course_(course),
        signals_(logic.of(tables.get<uint32_t>("signals"))),
        values_(logic.nodes.size()),
        marks_(logic.nodes.size()),
        readers_(logic.nodes.size()),
        needed_(course.words.size()) {
    for (const auto &[select, zero, one] : logic.nodes) {
      for (Lit input : {select, zero, one & (one >> 1 != zero >> 1 ? ~0u : 0)})
        ++readers_[input >> 1];
    }
  }

  // Gives every node its value in up to 64 cycles from `first` on.
  void evaluate(const Row &states, uint32_t first, uint32_t count) {
    first_ = first;
    std::fill(values_.begin(), values_.end(), 0);
    for (cycle_ = first; cycle_ < first + count; ++cycle_) {
      const uint64_t *row = &states[cycle_ * course_.row_words];
      for (size_t i = 0; i < logic_.flops(); ++i)
        values_[1 + i] |= uint64_t(bit_of(row, i)) << (cycle_ - first);
    }
    auto port = logic_.reads.begin();
    for (size_t node = 1 + logic_.flops(); node < values_.size(); ++node) {
      const auto [select, zero, one] = logic_.nodes[node];
      if (select) values_[node] = (all(select) & all(one)) | (~all(select) & all(zero));
      if (port == logic_.reads.end() || node != port->data[0] >> 1) continue;
      for (cycle_ = first; cycle_ < first + count; ++cycle_) {
        const int64_t word = addressed(*port);
        const uint64_t data = word < 0 ? 0 : course_.word(word, cycle_);
        for (size_t bit = 0; bit < 32; ++bit)
          values_[node + bit] |= (data >> bit & 1) << (cycle_ - first);
      }
      ++port;
    }
  }

  // Turns the flip-flops that are needed after a cycle into those needed before it.
  void step_back(uint32_t cycle, Row &live, bool has_result, bool last) {
    cycle_ = cycle;
    for (size_t i = 0; i < logic_.flops(); ++i) {
      if (bit_of(live.data(), i)) mark(logic_.next[i]);
    }
    for (size_t signal : {kTrigger, kTrap, kExit}) mark(signals_[signal]);
    for (size_t bit = 0; has_result && bit < 32; ++bit) mark(signals_[kResult + bit]);
    for (const Logic::Port &port : logic_.writes) {
      if (!last) undo_write(port);
    }

    auto port = logic_.reads.rbegin();
    bool read = false;
    for (size_t node = marks_.size() - 1; node > logic_.flops(); --node) {
      const bool marked = std::exchange(marks_[node], 0);
      if (logic_.nodes[node].select) {
        if (marked) mark_inputs(logic_.nodes[node]);
        continue;
      }
      read |= marked;
      if (node != port->data[0] >> 1) continue;
      if (std::exchange(read, false)) {
        for (Lit each : port->address) mark(each);
        if (const int64_t word = addressed(*port); word >= 0) need(word, true);
      }
      ++port;
    }
    std::fill(live.begin(), live.end(), 0);
    for (size_t i = 0; i < logic_.flops(); ++i)
      live[i / 64] |= uint64_t(std::exchange(marks_[1 + i], 0)) << i % 64;
  }

  void observe(const std::vector<uint32_t> &words, uint32_t cycle) {
    cycle_ = cycle;
    for (uint32_t word : words) need(word, true);
  }

  std::vector<Need> needs;  // the latest first

 private:
  uint64_t all(Lit lit) const { return values_[lit >> 1] ^ -uint64_t(lit & 1); }
  bool value(Lit lit) const { return all(lit) >> (cycle_ - first_) & 1; }
  void mark(Lit lit) { marks_[lit >> 1] = 1; }

  int64_t addressed(const Logic::Port &port) const {
    uint32_t address = 0;
    for (size_t bit = 0; bit < port.address_bits; ++bit) address |= value(port.address[bit]) << bit;
    return address < port.words ? int64_t(port.first + address) : -1;
  }

  void need(uint32_t word, bool needed) {
    if (needed_[word] == needed) return;
    needed_[word] = needed;
    needs.push_back({cycle_, word, needed});
  }

  // Given a choice, take what is needed anyway, or else the net with more readers: an enable.
  void mark_inputs(const Logic::Node &node) {
    const Lit selected = value(node.select) ? node.one : node.zero;
    const Lit other = node.one ^ node.zero ^ selected;
    const auto rank = [&](Lit lit) {
      return std::pair(lit < 2 || marks_[lit >> 1], readers_[lit >> 1]);
    };
    mark(selected);
    mark(value(other) == value(selected) && rank(other) > rank(node.select) ? other : node.select);
  }

  void undo_write(const Logic::Port &port) {
    size_t enabled = 0;
    for (Lit each : port.enable) mark(each), enabled += value(each);
    if (!enabled) return;
    for (Lit each : port.address) mark(each);
    const int64_t word = addressed(port);
    if (word < 0 || !needed_[word]) return;
    for (size_t bit = 0; bit < 32; ++bit) {
      if (value(port.enable[bit])) mark(port.data[bit]);
    }
    if (enabled == 32) need(word, false);
  }

  const Logic &logic_;
  const Course &course_;
  const std::vector<Lit> signals_;
  Row values_;
  std::vector<uint8_t> marks_;
  std::vector<uint32_t> readers_;
  std::vector<bool> needed_;
  uint32_t first_ = 0, cycle_ = 0;
};

}  // namespace

Liveness analyse(const Tables &tables, const Logic &logic, const Course &course,
                 const Row &states) {
  const size_t width = course.row_words;
  const uint32_t last = course.edges.back();
  const uint32_t result_cycle = course.edges[tables.one<Plan>("plan").result_edge - 1];
  Analysis analysis(tables, logic, course);
  analysis.observe(tables.get<uint32_t>("observed"), last);
  Row live(width), rows(states.size());
  for (uint32_t cycle = last + 1; cycle--;) {
    if (cycle == last || cycle % 64 == 63) analysis.evaluate(states, cycle & ~63u, cycle % 64 + 1);
    analysis.step_back(cycle, live, cycle == result_cycle, cycle == last);
    std::copy(live.begin(), live.end(), &rows[cycle * width]);
  }
  return {rows, {analysis.needs.rbegin(), analysis.needs.rend()}};
}
