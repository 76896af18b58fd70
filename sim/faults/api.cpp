// The library's functions. tools/tessera/gates/faults.py is the other side of this.
#include <numeric>

#include "liveness.h"
#include "runs.h"

namespace {

template <typename T>
void put(Tables &tables, const char *name, const std::vector<T> &items) {
  tables.set(name, items.data(), items.size() * sizeof(T));
}

Row either(Row one, const Row &other) {
  for (size_t i = 0; i < other.size(); ++i) one[i] |= other[i];
  return one;
}

// Keeps all of the first run that a Course needs, and what the `watches` showed in each.
void record(const Tables &tables, const Course &course, Batch &batch,
            const std::vector<uint32_t> &chosen, Tables &found) {
  const Logic logic(tables, tables.get<uint64_t>("inputs"), course.state(0));
  Recording kept{};
  kept.every_state = tables.one<uint32_t>("analysed");
  Runs(tables, logic, course, batch, chosen, &kept).run();
  put(found, "watched", kept.watched), put(found, "varying", kept.varying);
  put(found, "written", kept.writes), put(found, "edges", kept.edges);
  put(found, "last_state", kept.last_state), put(found, "last_words", kept.last_words);
  if (!kept.every_state || batch.outcomes[0].ending != kFinished)
    return put(found, "states", kept.states);

  Row on_grid;
  for (size_t at = 0; at < kept.states.size(); at += kGrid * course.row_words) {
    on_grid.insert(on_grid.end(), &kept.states[at], &kept.states[at] + course.row_words);
  }
  put(found, "states", on_grid);
  Tables whole = tables;
  put(whole, "written", kept.writes), put(whole, "edges", kept.edges);
  const Liveness liveness = analyse(tables, logic, Course(whole), kept.states);
  put(found, "live", liveness.live), put(found, "needs", liveness.needs);
}

// Most runs leave idle what the fault-free run does, so they go first, without those units' gates.
void inject(const Tables &tables, const Course &course, Batch &batch,
            const std::vector<uint32_t> &chosen) {
  const Row inputs = tables.get<uint64_t>("inputs");
  const Row idle = either(inputs, tables.get<uint64_t>("idle"));
  const size_t flops = tables.get<uint32_t>("flops").size() / 2;
  for (uint32_t number : chosen) {
    const Run &run = batch.runs[number];
    const auto wakes = [&](const Poke &poke) {
      if (poke.target >= flops || !bit_of(idle.data(), poke.target)) return false;
      const bool value = bit_of(course.state(0), poke.target);
      return (((value & poke.keep) ^ poke.flip) & 1) != value;
    };
    const Poke *first = batch.pokes.data() + run.first_poke,
               *end = batch.pokes.data() + run.end_poke;
    const auto dead = [&](const Poke &poke) {
      return poke.target < flops && poke.cycle == first->cycle &&
             poke.cycle <= course.edges.back() && !bit_of(course.live(poke.cycle), poke.target);
    };
    if (first != end && !run.span && std::all_of(first, end, dead)) {
      batch.outcomes[number] = {kRejoined, course.result, first->cycle, 0, 0, 0};
    } else {
      batch.outcomes[number].ending = std::any_of(first, end, wakes) ? kUntied : kWaiting;
    }
  }
  for (const bool untied : {false, true}) {
    std::vector<uint32_t> these;
    std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(these), [&](uint32_t run) {
      return batch.outcomes[run].ending == (untied ? kUntied : kWaiting);
    });
    if (these.empty()) continue;
    Runs(tables, Logic(tables, untied ? inputs : idle, course.state(0)), course, batch, these,
         nullptr)
        .run();
  }
  for (Outcome &outcome : batch.outcomes) {
    while (!*batch.stopped && outcome.ending == kMerged) {
      const uint32_t simulated = outcome.simulated;
      outcome = batch.outcomes[outcome.output];
      outcome.simulated = simulated;
    }
  }
}

}  // namespace

#define API extern "C" __attribute__((visibility("default")))

API Tables *faults_tables_new() { return new Tables; }
API void faults_tables_delete(Tables *tables) { delete tables; }

API void faults_tables_set(Tables *tables, const char *name, const void *data, size_t bytes) {
  tables->set(name, data, bytes);
}

API const char *faults_tables_get(const Tables *tables, const char *name, size_t *bytes) {
  const std::string_view table = tables->bytes(name);
  *bytes = table.size();
  return table.data();
}

// Makes the `runs`, and leaves their `outcomes` and `outputs` in `found`.
API void faults_run(const Tables *tables, bool recording, const uint8_t *stopped, Tables *found) {
  const Course course(*tables);
  Batch batch{tables->get<Run>("runs"), tables->get<Poke>("pokes"), stopped, {}, {}};
  batch.outcomes.resize(batch.runs.size());
  std::vector<uint32_t> chosen(batch.runs.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (recording) {
    record(*tables, course, batch, chosen, *found);
  } else {
    const auto first_cycle = [&](uint32_t number) {
      const Run &run = batch.runs[number];
      return run.first_poke < run.end_poke ? batch.pokes[run.first_poke].cycle : 0;
    };
    std::stable_sort(chosen.begin(), chosen.end(),
                     [&](uint32_t a, uint32_t b) { return first_cycle(a) < first_cycle(b); });
    inject(*tables, course, batch, chosen);
  }
  put(*found, "outcomes", batch.outcomes), put(*found, "outputs", batch.outputs);
}
