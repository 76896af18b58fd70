#include "chip.h"

#include "random.h"

Chip::Chip(const Tables &tables, Guesses &guesses)
    : memory(guesses, tables.get<uint32_t>("words")),
      guesses_(guesses),
      graph_(guesses.graph),
      gates_(tables.get<Gate>("gates")),
      flops_(tables.get<Flop>("flops")),
      reads_(tables.get<Memory::Port>("reads")),
      writes_(tables.get<Memory::Port>("writes")),
      pilot_keys_(tables.get<uint64_t>("pilot_keys")),
      pilot_lanes_(tables.get<PilotLane>("pilot_lanes")),
      values_(tables.get<Lit>("values")),
      first_flop_((gates_.size() + 63) / 64 * 64),
      readers_(values_.size(), connections()),
      steers_(values_.size()),
      awake_((first_flop_ + flops_.size() + 63) / 64),
      reach_(reads_.size() + writes_.size()),
      changed_at_(values_.size()) {
  for (uint32_t net : tables.get<uint32_t>("followed")) steers_[net] = true;
  for (uint32_t index = 0; index < gates_.size(); ++index) {
    if (gates_[index].kind >= Gate::kRandom) restless_.push_back(index);
    wake(index);
  }
  for (uint32_t index = 0; index < flops_.size(); ++index) wake(first_flop_ + index);
}

std::vector<Lists::Entry> Chip::connections() const {
  std::vector<Lists::Entry> entries;
  for (uint32_t index = 0; index < gates_.size(); ++index) {
    const Gate &gate = gates_[index];
    if (gate.kind >= Gate::kRandom) continue;
    for (uint32_t operand : {gate.a, gate.b, gate.c}) entries.push_back({operand >> 1, index});
  }
  for (uint32_t index = 0; index < flops_.size(); ++index) {
    entries.push_back({flops_[index].d, uint32_t(first_flop_ + index)});
  }
  return entries;
}

void Chip::drive(uint32_t net, Lit value) {
  set(net, value);
  settle();
}

void Chip::align() {
  ++phase_;
  phase_cycles_ = 0;
  doubt_ = stopped_;
  diverged_ = diverged_ && !stopped_;
  for (Memory::Reach &reach : reach_) reach.clear();
}

void Chip::step(Lit stopped) {
  for (size_t index = 0; index < writes_.size(); ++index) {
    const Memory::Port &port = writes_[index];
    Word enable = gather(port.enable);
    for (Lit &bit : enable) bit = graph_.both(bit, stopped ^ 1);
    memory.write(port, gather(port.address), gather(port.data), enable,
                 reach_[reads_.size() + index]);
  }

  // An address that depends on data and yet is the same in all pilot traces, as after the check of
  // a tag, would unfold the whole chip. So we guess that the flip-flops which agree are constant.
  const bool guess = doubt_ && !diverged_;
  if (guess || stopped_ || stopped != kZero) {
    for (uint32_t index = 0; index < flops_.size(); ++index) wake(first_flop_ + index);
  }
  stopped_ = stopped != kZero;
  latched_.clear();
  for (size_t at = first_flop_ / 64; at < awake_.size(); ++at) {
    for (uint64_t &bits = awake_[at]; bits; bits &= bits - 1) {
      const Flop &flop = flops_[64 * at + __builtin_ctzll(bits) - first_flop_];
      const Lit now = values_[flop.q], next = graph_.choose(stopped, values_[flop.d], now);
      // Where the traces part, we guess that the units which none of the pilot's uses stay idle.
      const bool idle = diverged_ && is_constant(now) && graph_.in_pilot(next) == now;
      latched_.emplace_back(flop.q, guess || idle ? guesses_.settle(next) : next);
    }
  }

  ++clock_, ++phase_cycles_;
  changes_.clear();
  for (const auto &[net, value] : latched_) set(net, value);
  settle();
}

inline void Chip::set(uint32_t net, Lit value) {
  if (values_[net] == value) return;
  changes_.push_back({net, values_[net], changed_at_[net]});
  values_[net] = value;
  changed_at_[net] = clock_;
  for (uint32_t cell : readers_[net]) wake(cell);
}

void Chip::settle() {
  doubt_ = diverged_ = false;
  for (uint32_t index : restless_) wake(index);
  for (size_t at = 0; at < first_flop_ / 64; ++at) {
    while (const uint64_t bits = awake_[at]) {
      awake_[at] = bits & (bits - 1);
      evaluate(64 * at + __builtin_ctzll(bits));
    }
  }
}

inline void Chip::evaluate(uint32_t index) {
  const Gate &gate = gates_[index];
  if (gate.kind == Gate::kRead) {
    const Memory::Port &port = reads_[gate.a];
    const Word address = gather(port.address);
    for (Lit bit : address) {
      if (is_constant(bit)) continue;
      doubt_ = true;
      diverged_ |= graph_.in_pilot(bit) == bit;
    }
    const Word data = memory.read(port, address, reach_[gate.a]);
    for (int bit = 0; bit < 32; ++bit) {
      if (port.data[bit]) set(port.data[bit], data[bit]);
    }
    return;
  }
  const auto operand = [&](uint32_t x) { return values_[x >> 1] ^ (x & 1); };
  const Lit a = operand(gate.a), b = operand(gate.b);
  Lit out;
  if (gate.kind == Gate::kAnd) {
    out = graph_.both(a, b);
  } else if (gate.kind == Gate::kXor) {
    out = graph_.differ(a, b);
  } else if (gate.kind == Gate::kMux) {
    out = graph_.choose(operand(gate.c), a, b);
  } else {
    out = a == kZero || pilot_keys_.empty() || !phase_cycles_ ? kZero
                                                              : graph_.both(a, random_bit(index));
  }
  if (!is_constant(out) && steers_[gate.out >> 1]) out = guesses_.follow(out);
  set(gate.out >> 1, out ^ (gate.out & 1));
}

Word Chip::gather(const std::array<uint32_t, 32> &nets) const {
  Word word;
  for (int bit = 0; bit < 32; ++bit) word[bit] = values_[nets[bit]];
  return word;
}

Lit Chip::random_bit(uint32_t index) {
  const uint64_t number = (phase_ << 56) + phase_cycles_ * gates_.size() + index;
  return graph_.leaf({Graph::kRandom, uint32_t(number), uint32_t(number >> 32)}, [&](size_t word) {
    if (word < pilot_keys_.size()) return random_bits(pilot_keys_[word], number);
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; ++i) {
      const PilotLane &lane = pilot_lanes_[64 * (word - pilot_keys_.size()) + i];
      bits |= (random_bits(lane.key, number) >> lane.bit & 1) << i;
    }
    return bits;
  });
}
