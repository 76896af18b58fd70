// Makes one run with faults at a time on the RTL, with no short cut, to check the gate engine.
#include "snapshot.h"

// Verilator's own pass that makes all logic follow from the flip-flops. A release has one of these.
__attribute__((weak)) void Vboard___024root___eval_settle(Vboard___024root *);
__attribute__((weak)) bool Vboard___024root___eval_stl(Vboard___024root *, CData first);

namespace {

struct Poke {
  uint64_t cycle;
  uint8_t *byte;
  uint64_t keep, flip;
};

enum Ending : int { kFinished, kRejoined, kTrapped, kHung, kMismatched };

Snapshot start;

void settle(Simulator &sim) {
  if (Vboard___024root___eval_settle) return Vboard___024root___eval_settle(sim.soc.rootp);
  for (bool first = true; Vboard___024root___eval_stl(sim.soc.rootp, first);) first = false;
}

bool objects(Simulator &sim) {
  const std::string scope = "g_cluster.u_cluster.u_checker";
  return find_scope(sim.context, scope) &&
         (*find_signal<uint8_t>(sim.context, scope, "differs") ||
          *find_signal<uint8_t>(sim.context, scope, "mismatch_o"));
}

}  // namespace

// The elements of an array count from 0.
TESSERA_API void *oracle_signal(Simulator *sim, const char *scope, const char *name,
                                size_t element) {
  const VerilatedVar &signal = find_variable(sim->context, scope, name);
  return static_cast<uint8_t *>(signal.datap()) + element * signal.entSize();
}

TESSERA_API void *oracle_word(Simulator *sim, size_t word) { return &sim->ram.word(word); }

TESSERA_API void oracle_boot(Simulator *sim, size_t offset, const uint8_t *arena, size_t bytes) {
  while (!sim->soc.trigger_o) sim->tick();
  sim->ram.write(offset, arena, bytes);
  sim->tick();
  sim->cycle = 0;
  start.take(*sim);
}

// `plan` has the edges of the trigger at which a0 counts and the run ends, the limit, the span of
// the last pokes, and the result without a fault, which it replaces. The caller's cycles change no
// output.
TESSERA_API int oracle_run(Simulator *sim, const Poke *pokes, size_t count, uint32_t *plan) {
  start.restore(*sim);
  const auto *advance = find_signal<uint8_t>(sim->context, kControl, "advance");
  const auto *a0 = static_cast<uint32_t *>(
      oracle_signal(sim, "u_core.u_lane.g_bank[0].u_bank", "registers_q", 4));
  const uint32_t clean = plan[4], last = pokes[count - 1].cycle;
  for (uint32_t edges = 0, span = plan[3];; sim->tick()) {
    if (sim->cycle > plan[2]) return kHung;
    const uint64_t now = sim->cycle > last && span ? last : sim->cycle;
    bool poked = false;
    for (const Poke *poke = pokes; poke < pokes + count; ++poke) {
      if (poke->cycle == now) *poke->byte = (*poke->byte & poke->keep) ^ poke->flip, poked = true;
    }
    if (poked) settle(*sim);
    if (now == last && span) span -= *advance;
    if (sim->soc.trigger_o == edges % 2 && ++edges == plan[0]) plan[4] = *a0;
    if (edges == plan[1]) break;
    if (sim->tracer.trapping() || sim->soc.exited_o) return objects(*sim) ? kMismatched : kTrapped;
  }
  for (int cycle = 0; plan[4] != clean && cycle < 100; ++cycle, sim->tick()) {
    if (sim->tracer.trapping()) return objects(*sim) ? kMismatched : kFinished;
  }
  return kFinished;
}
