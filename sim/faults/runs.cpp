#include "runs.h"

#include <utility>

namespace {

// The harness stores a return value within so many cycles of the trigger's fall.
constexpr uint32_t kCallerCycles = 100;
// For so long after its last fault a run is compared with all others, and then seldom, with one.
constexpr uint32_t kYouth = 4 * kGrid, kSeldom = 8 * kGrid;
constexpr size_t kUntiedSlot = kSignals;

void set_bit(uint64_t *row, size_t index, bool value) {
  row[index / 64] ^= uint64_t(bit_of(row, index) != value) << index % 64;
}

uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

std::vector<Lit> watched(const Tables &tables, const Logic &logic) {
  std::vector<Lit> lits = logic.of(tables.get<uint32_t>("signals"));
  lits.push_back(logic.untied);
  lits.resize(kBlock);
  for (Lit each : logic.of(tables.get<uint32_t>("watches"))) lits.push_back(each);
  lits.resize(kBlock * blocks(lits.size()));
  return lits;
}

}  // namespace

Runs::Runs(const Tables &tables, const Logic &logic, const Course &course, Batch &batch,
           std::vector<uint32_t> chosen, Recording *recording)
    : course_(course),
      batch_(batch),
      chosen_(std::move(chosen)),
      observed_(tables.get<uint32_t>("observed")),
      writable_(tables.get<uint8_t>("writable")),
      recording_(recording),
      plan_(tables.one<Plan>("plan")),
      flops_(logic.flops()),
      watched_blocks_(blocks(tables.get<uint32_t>("watches").size())),
      checked_(tables.get<uint32_t>("signals")[kMismatch]),
      program_(logic, watched(tables, logic)),
      lanes_(program_, chosen_.size(), course.words.size()),
      all_(std::min(chosen_.size(), lanes_.count())),
      active_(lanes_.width),
      levels_(lanes_.width),
      holding_(lanes_.width) {}

void Runs::run() {
  while (!*batch_.stopped && serve()) {
    for (auto &due : due_) {
      for (uint32_t lane : due) poke(lane);
      due.clear();
      if (recording_) record_state();
      lanes_.step(active_);
      if (recording_) record_watched();
      follow_events();
      lanes_.each_write(active_, [&](size_t lane, uint32_t word, uint32_t data, uint32_t enables) {
        const uint32_t before = lanes_.memory(lane)[word],
                       after = before ^ ((before ^ data) & enables);
        if (recording_ && lane == 0)
          recording_->writes.push_back({cycle(all_[0]), word, before, after});
        all_[lane].strayed |= bit_of(levels_.data(), lane) && !writable_[word];
        store(lane, word, after);
      });
      ++clock_;
      // A fault with a span goes on.
      Lanes::each(holding_, [&](size_t lane) {
        Lane &own = all_[lane];
        if ((own.span -= signal(kAdvance, lane)) == 0) return set_bit(holding_.data(), lane, false);
        const Run &run = batch_.runs[own.run];
        for (uint32_t i = run.first_poke; i < run.end_poke; ++i) {
          if (batch_.pokes[i].cycle == batch_.pokes[run.end_poke - 1].cycle)
            apply(lane, batch_.pokes[i]);
        }
      });
    }
  }
}

// Ends and begins runs, and says whether any is left.
bool Runs::serve() {
  lanes_.transpose(Program::kFlops, course_.row_words);
  bool busy = false;
  for (size_t lane = 0; lane < all_.size(); ++lane) {
    Lane &own = all_[lane];
    if (bit_of(active_.data(), lane)) compare(lane);
    if (!bit_of(active_.data(), lane) && next_ < chosen_.size()) load(lane, chosen_[next_++]);
    if (!bit_of(active_.data(), lane)) continue;
    busy = true;
    uint32_t last = ~0u;
    for (uint32_t i = own.poke; i < batch_.runs[own.run].end_poke; ++i) {
      const uint32_t wait = batch_.pokes[i].cycle - cycle(own);
      if (wait >= kGrid) break;
      if (std::exchange(last, wait) != wait) due_[wait].push_back(lane);
    }
  }
  lanes_.transpose(Program::kFlops, course_.row_words);
  return busy;
}

void Runs::load(size_t lane, uint32_t number) {
  Lane &own = all_[lane];
  const Run &run = batch_.runs[number];
  uint32_t *memory = lanes_.memory(lane);
  if (!std::exchange(own.used, true)) {
    std::copy(course_.words.begin(), course_.words.end(), memory);
    own.is_touched.resize(course_.words.size());
  }
  for (uint32_t word : own.touched)
    memory[word] = course_.word(word, own.start), own.is_touched[word] = false;
  own.touched.clear();

  // The runs come in the order of their first cycles, so memory only moves forward.
  const uint32_t first = run.first_poke < run.end_poke ? batch_.pokes[run.first_poke].cycle : 0;
  own.start = std::min(first / kGrid * kGrid, course_.last_start());
  for (const size_t end = course_.writes_before(own.start); own.writes < end; ++own.writes) {
    memory[course_.writes[own.writes].word] = course_.writes[own.writes].after;
  }
  for (size_t i = 0; i < course_.row_words; ++i) {
    lanes_.word(Program::kFlops, i, lane) = course_.state(own.start)[i];
  }
  own.run = number, own.poke = run.first_poke, own.span = run.span, own.offset = own.start - clock_;
  own.edges = course_.edges_before(own.start);
  own.result = own.edges >= plan_.result_edge ? course_.result : 0;
  own.strayed = own.lingering = 0;
  set_bit(active_.data(), lane, true);
  set_bit(levels_.data(), lane, (plan_.level + own.edges) % 2);
}

// Calls visit(place, bits, needed) for what differs, for as long as that returns true.
template <typename Visit>
bool Runs::each_difference(size_t lane, Visit visit) {
  const Lane &own = all_[lane];
  const uint32_t now = cycle(own);
  const uint64_t *state = course_.state(now), *live = course_.live(now);
  for (size_t i = 0; i < course_.row_words; ++i) {
    const uint64_t bits = lanes_.word(Program::kFlops, i, lane) ^ state[i];
    if (bits && !visit(i, bits, bits & live[i])) return false;
  }
  // From here on, the words that only the fault-free run wrote count as touched too.
  for (size_t i = own.writes, end = course_.writes_before(now); i < end; ++i) {
    store(lane, course_.writes[i].word, lanes_.memory(lane)[course_.writes[i].word]);
  }
  for (uint32_t word : own.touched) {
    const uint32_t bits = lanes_.memory(lane)[word] ^ course_.word(word, now);
    if (bits && !visit(course_.row_words + word, bits, course_.needs(word, now))) return false;
  }
  return true;
}

void Runs::compare(size_t lane) {
  const Lane &own = all_[lane];
  const Run &run = batch_.runs[own.run];
  const uint32_t now = cycle(own);
  if (own.lingering) return now < own.lingering ? void() : end(lane, kFinished);
  if (now > plan_.limit) return end(lane, kHung);
  const bool quiet = own.poke == run.end_poke && !bit_of(holding_.data(), lane);
  if (recording_ || !quiet || now > course_.last_start()) return;
  const bool returned = own.edges >= plan_.result_edge;
  if (own.edges != course_.edges_before(now) || (returned && own.result != course_.result)) return;

  const uint32_t age = now - (run.first_poke < run.end_poke ? batch_.pokes[own.poke - 1].cycle : 0);
  if (age > kYouth) {
    const auto harmless = [](size_t, uint64_t, bool needed) { return !needed; };
    if (now % kSeldom == 0 && each_difference(lane, harmless)) end(lane, kRejoined);
    return;
  }
  // Off the fault-free course anything may be needed, so runs merge only if they are equal.
  Digest digest{2 * now + own.strayed, 0};
  bool differs = false;
  each_difference(lane, [&](size_t place, uint64_t bits, bool needed) {
    digest.first += mix(mix(place + 1) ^ bits);
    digest.second += mix(mix(bits) + place);
    differs |= needed;
    return true;
  });
  if (!differs) return end(lane, kRejoined);
  // Only a run that came here first is taken, so no two wait for one another.
  if (const auto [entry, is_new] = seen_.try_emplace(digest, own.run); !is_new) {
    batch_.outcomes[own.run].output = entry->second;
    end(lane, kMerged);
  }
}

void Runs::poke(size_t lane) {
  Lane &own = all_[lane];
  const uint32_t end = batch_.runs[own.run].end_poke;
  if (!bit_of(active_.data(), lane) || own.lingering) return;
  while (own.poke < end && batch_.pokes[own.poke].cycle == cycle(own))
    apply(lane, batch_.pokes[own.poke++]);
  set_bit(holding_.data(), lane, own.poke == end && own.span);
}

void Runs::apply(size_t lane, const Poke &poke) {
  if (poke.target >= flops_) {
    const uint32_t word = poke.target - flops_;
    return store(lane, word, (lanes_.memory(lane)[word] & poke.keep) ^ poke.flip);
  }
  uint64_t *slot = lanes_.slot(Program::kFlops + poke.target);
  set_bit(slot, lane, ((bit_of(slot, lane) & poke.keep) ^ poke.flip) & 1);
}

void Runs::store(size_t lane, uint32_t word, uint32_t value) {
  Lane &own = all_[lane];
  lanes_.memory(lane)[word] = value;
  if (own.is_touched[word]) return;
  own.is_touched[word] = true;
  own.touched.push_back(word);
}

void Runs::follow_events() {
  const auto slot = [&](size_t which) { return lanes_.slot(program_.watch_slot + which); };
  for (size_t i = 0; i < lanes_.width; ++i) {
    const uint64_t edges = slot(kTrigger)[i] ^ levels_[i];
    uint64_t events = (edges | slot(kTrap)[i] | slot(kExit)[i] | slot(kUntiedSlot)[i]) & active_[i];
    for (; events; events &= events - 1) follow(64 * i + __builtin_ctzll(events));
  }
}

void Runs::follow(size_t lane) {
  Lane &own = all_[lane];
  const uint32_t now = cycle(own);
  if (!own.lingering && now > plan_.limit) return end(lane, kHung);
  if (!own.lingering && signal(kTrigger, lane) != bit_of(levels_.data(), lane)) {
    set_bit(levels_.data(), lane, signal(kTrigger, lane));
    if (recording_ && lane == 0) recording_->edges.push_back(now);
    for (size_t bit = 0; own.edges + 1 == plan_.result_edge && bit < 32; ++bit) {
      own.result |= signal(Signal(kResult + bit), lane) << bit;
    }
    if (++own.edges == plan_.last_edge) {
      keep_outputs(lane);
      // Harts that are still redundant compare a return value when the caller uses it.
      if (!checked_ || own.result == course_.result) return end(lane, kFinished);
      own.lingering = now + kCallerCycles;
    }
  }
  // A faulty hart 0 may trap for a reason of its own, a cycle before the checker would make it.
  const bool objects = signal(kDiffers, lane) || signal(kMismatch, lane);
  if (own.lingering && (signal(kTrap, lane) || now >= own.lingering)) {
    end(lane, objects && now < own.lingering ? kMismatched : kFinished);
  } else if (!own.lingering && (signal(kTrap, lane) || signal(kExit, lane))) {
    if (objects) keep_outputs(lane);
    end(lane, objects ? kMismatched : kTrapped);
  } else if (signal(Signal(kUntiedSlot), lane)) {
    end(lane, kUntied);
  }
}

void Runs::keep_outputs(size_t lane) {
  batch_.outcomes[all_[lane].run].output =
      batch_.outputs.size() / std::max<size_t>(observed_.size(), 1);
  for (uint32_t word : observed_) batch_.outputs.push_back(lanes_.memory(lane)[word]);
}

void Runs::end(size_t lane, Ending ending) {
  const Lane &own = all_[lane];
  Outcome &outcome = batch_.outcomes[own.run];
  const uint32_t now = cycle(own), result = ending == kRejoined ? course_.result : own.result;
  outcome = {ending, result, now, outcome.simulated + now - own.start, outcome.output, own.strayed};
  set_bit(active_.data(), lane, false);
  set_bit(holding_.data(), lane, false);
  if (!recording_ || lane) return;
  recording_->last_state.resize(course_.row_words);
  for (size_t i = 0; i < flops_; ++i)
    set_bit(recording_->last_state.data(), i, lanes_.bit(Program::kFlops + i, 0));
  recording_->last_words.assign(lanes_.memory(0), lanes_.memory(0) + course_.words.size());
}

void Runs::record_state() {
  if (!(active_[0] & 1)) return;
  Row state(course_.row_words);
  for (size_t i = 0; i < flops_; ++i)
    state[i / 64] |= (*lanes_.slot(Program::kFlops + i) & 1) << i % 64;
  Recording &kept = *recording_;
  if (kept.every_state || clock_ % kGrid == 0)
    kept.states.insert(kept.states.end(), state.begin(), state.end());
  kept.varying.resize(state.size());
  for (size_t i = 0; i < state.size(); ++i) kept.varying[i] |= state[i] ^ kept.states[i];
}

void Runs::record_watched() {
  const size_t first = program_.watch_slot + kBlock;
  lanes_.transpose(first, watched_blocks_);
  for (size_t lane = 0; lane < all_.size(); ++lane) {
    for (size_t i = 0; i < watched_blocks_; ++i)
      recording_->watched.push_back(lanes_.word(first, i, lane));
  }
}
