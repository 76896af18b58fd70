// What a probe on each net can see in a cycle, in the robust probing model of Faust et al.
//
// A flip-flop, a RAM output or a random bit shows its value in this cycle and in the last. A net is
// stable if it cannot switch, and then shows only its value. A stable input that decides a gate
// hides the others, as in Coco by Gigerl et al. Any other gate shows all that its inputs show.
#pragma once

#include "chip.h"

// Sets of nodes, each stored once. Set 0 is empty.
class Sets {
 public:
  Sets() { clear(); }
  void clear();

  uint32_t of(const std::vector<uint32_t> &sorted);
  uint32_t of(Lit x, Lit y = kZero);
  uint32_t both(uint32_t x, uint32_t y);

  size_t size() const { return starts_.size() - 1; }
  Lists::Span operator[](uint32_t set) const {
    return {nodes_.data() + starts_[set], nodes_.data() + starts_[set + 1]};
  }

 private:
  uint32_t &place(Lists::Span nodes);

  std::vector<uint32_t> nodes_, starts_, table_, scratch_;
};

class Exposure {
 public:
  // The kinds of net in tools/tessera/gates/netlist.py. A cell of a memory has no gates.
  enum Net : uint8_t { kUnprobed, kCell, kWire };

  Exposure(const Chip &chip, const std::vector<Net> &nets);

  // Follows the chip's last step. `opening` also shows what was there before.
  void update(bool opening);

  // A net that may switch. It shows the `inputs`, or else it is a source whose value `before` came
  // at the clock `since`.
  struct View {
    uint32_t net, set;
    std::array<uint32_t, 3> inputs;
    Lit before;
    int32_t since;
  };
  // Each comes after its inputs.
  std::vector<View> views;
  Sets sets;

  // The number of a net's view, counted from 1, or 0 if it is stable
  uint32_t view_of(uint32_t net) const { return view_of_[net]; }

 private:
  void add(View view);
  void evaluate(const Chip::Gate &gate);

  const Chip &chip_;
  const std::vector<Net> nets_;
  std::vector<bool> is_source_;
  std::vector<uint32_t> view_of_;
  std::vector<uint64_t> awake_;
};
