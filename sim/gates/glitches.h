// Judges every probe of a cycle in the model of exposure.h.
//
// A probe that cannot be proved is open. What it sees depends on a secret exactly if the XOR of
// some of its bits does, so those XORs become tests for traces. A later run finds where the tests
// that failed were seen.
#pragma once

#include <functional>
#include <unordered_map>

#include "exposure.h"
#include "prover.h"

class Glitches {
 public:
  enum Verdict : uint8_t { kProved, kOpen, kLeaking };

  // One wire of a failed `test`, which first met the others at `gate`. Its value came in the cycle
  // `since`, and was `replaced` by now or not.
  struct Witness {
    uint32_t test, phase;
    int32_t cycle;
    uint32_t gate, wire;
    int32_t since;
    uint32_t replaced;
  };

  // Makes a bit a test, and returns the number of that in the run.
  using Test = std::function<uint64_t(Lit bit, uint32_t net)>;

  Glitches(const Tables &tables, Guesses &guesses, const Chip &chip, Test test);

  void observe(uint32_t phase, int32_t cycle, bool opening);

  // The graph is about to start its next window with these nodes.
  void rename(const std::vector<uint32_t> &kept);

  std::vector<Verdict> verdicts;  // by net: the worst of any cycle
  std::vector<Witness> witnesses;

 private:
  // From the least to the most that is known of a set, or of one that contains it
  enum Standing : uint8_t { kUnknown, kUnproved, kPartlyTested, kTested, kSafe };
  struct Failure {
    uint32_t test, set;
    bool found;
  };
  struct Words {
    uint32_t first, end;
  };

  void catch_up();
  Standing judge(const Exposure::View &view, Standing above);
  Standing &standing(uint32_t set);
  bool test(const std::vector<uint32_t> &nodes, uint32_t net);
  bool test_relations(const std::vector<uint32_t> &nodes, uint32_t net);
  void test_sums(const std::vector<uint32_t> &nodes, size_t first, size_t most, Lit sum,
                 uint32_t net);
  void test_sum(Lit sum, uint32_t net);
  void find_failures(uint32_t phase, int32_t cycle);
  void add_witness(Witness witness, uint32_t node);

  Guesses &guesses_;
  Graph &graph_;
  const Chip &chip_;
  const Test test_;
  const Words fixed_;                   // of the pilot, in which all traces have one secret
  const std::vector<uint64_t> failed_;  // tests, in order
  Exposure exposure_;
  Prover prover_;

  std::vector<Standing> standings_, above_;              // by set, and by view
  std::vector<uint32_t> chosen_;                         // the nodes of the sum in hand
  std::unordered_multimap<uint32_t, Failure> failures_;  // by their first node
};
