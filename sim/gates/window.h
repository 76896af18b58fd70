// Some cycles of the folded program, laid out as a straight line. A slot is reused after the last
// use of its node, so the working set stays in cache.
#pragma once

#include "observer.h"
#include "program.h"

struct Window {
  // How many nodes and tests there were at the end of a cycle
  struct Mark {
    uint32_t nodes, tests;
  };
  // A node that outlives the window, and its row of the state
  struct Kept {
    uint32_t node, row;
  };

  Window(const Graph &graph, Observer &observer, const std::vector<Mark> &marks,
         const std::vector<Kept> &kept);

  Program program() const;

  std::vector<Test> tests;
  std::vector<Story> stories;
  uint32_t slots = kSpareSlot + 1, rows = 0, counters = 0;

  std::vector<Move> loads, stores;
  std::vector<Cycle> cycles;
  std::vector<Draw> draws;
  std::vector<Operation> operations;
  std::vector<Number> numbers;
  std::vector<uint32_t> planes;
};
