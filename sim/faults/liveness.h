// Finds, backwards through a run, the flip-flops and the words on which its outcome depends.
//
// A multiplexer needs its select and the selected input, or both inputs if they are equal. So a
// state that agrees with the run's on all that is needed has the same outcome, whatever else
// differs.
#pragma once

#include "course.h"

struct Liveness {
  Row live;  // a row for each cycle
  std::vector<Need> needs;
};

// `states` has a row for every cycle. The table `observed` lists the words that count at the end.
Liveness analyse(const Tables &tables, const Logic &logic, const Course &course, const Row &states);
