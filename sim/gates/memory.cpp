#include "memory.h"

#include <algorithm>

namespace {

// With so few unknown address bits, all words are decoded. With more, those near the pilot's are.
constexpr int kDecodedBits = 8;
constexpr uint32_t kLineWords = 16;

}  // namespace

Memory::Memory(Guesses &guesses, const std::vector<uint32_t> &contents)
    : guesses_(guesses), graph_(guesses.graph), words_(contents.size()) {
  for (size_t index = 0; index < contents.size(); ++index) {
    for (int bit = 0; bit < 32; ++bit) words_[index][bit] = contents[index] >> bit & 1;
  }
}

void Memory::set(size_t index, const Word &word) {
  words_[index] = word;
  if (std::all_of(word.begin(), word.end(), is_constant)) {
    symbolic_.erase(index);
  } else {
    symbolic_.insert(index);
  }
}

Word Memory::read(const Port &port, const Word &address, Reach &reach) {
  Word data{};
  for (const Line &line : decode(port, address, kOne, reach)) {
    const Word &word = words_[port.first + line.word];
    if (line.selected == kOne) return word;
    for (int bit = 0; bit < 32; ++bit) {
      data[bit] = graph_.differ(data[bit], graph_.both(line.selected, word[bit]));
    }
  }
  return data;
}

void Memory::write(const Port &port, const Word &address, const Word &data, const Word &enable,
                   Reach &reach) {
  Lit active = kZero;
  for (int bit = 0; bit < 32; ++bit) {
    if (!bit || enable[bit] != enable[bit - 1]) active = graph_.either(active, enable[bit]);
  }
  if (active == kZero) return;
  for (const Line &line : decode(port, address, active, reach)) {
    Word word = words_[port.first + line.word];
    for (int bit = 0; bit < 32; ++bit) {
      word[bit] = graph_.choose(graph_.both(line.selected, enable[bit]), word[bit], data[bit]);
    }
    set(port.first + line.word, word);
  }
}

const std::vector<Memory::Line> &Memory::decode(const Port &port, const Word &address, Lit active,
                                                Reach &reach) {
  uint32_t unknown = 0, known = 0;
  for (uint32_t bit = 0; bit < port.address_bits; ++bit) {
    unknown |= uint32_t(!is_constant(address[bit])) << bit;
    known |= uint32_t(address[bit] == kOne) << bit;
  }
  lines_.clear();
  const auto add = [&](uint32_t word) {
    if (word < port.words && (word & ~unknown) == known) lines_.push_back({word, kOne});
  };

  const bool whole = __builtin_popcount(unknown) <= kDecodedBits;
  if (whole) {
    uint32_t subset = 0;
    do {
      add(known | subset);
    } while ((subset = (subset - unknown) & unknown));
  } else {
    for (size_t lane = 0; lane < 64 * graph_.pilot_words(); ++lane) {
      const auto value = [&](Lit x) { return graph_.pilot(x, lane / 64) >> lane % 64 & 1; };
      uint32_t word = 0;
      for (uint32_t bit = 0; bit < port.address_bits; ++bit) word |= value(address[bit]) << bit;
      if (value(active)) reach.insert(word / kLineWords);
    }
    for (uint32_t line : reach) {
      for (uint32_t i = 0; i < kLineWords; ++i) add(line * kLineWords + i);
    }
  }
  if (unknown) split(address, port.address_bits - 1, kOne, 0, lines_.size());

  if (!whole) {
    Lit missed = kOne;
    for (const Line &line : lines_) missed = graph_.differ(missed, line.selected);
    guesses_.exclude(graph_.both(active, missed));
  }
  return lines_;
}

// The lines from `first` to `end` agree above `bit`, where the address matches if `selected`.
void Memory::split(const Word &address, int bit, Lit selected, size_t first, size_t end) {
  if (first == end) return;
  if (bit < 0) {
    lines_[first].selected = selected;
    return;
  }
  size_t middle = first;
  while (middle < end && !(lines_[middle].word >> bit & 1)) ++middle;
  if (first < middle)
    split(address, bit - 1, graph_.both(selected, address[bit] ^ 1), first, middle);
  if (middle < end) split(address, bit - 1, graph_.both(selected, address[bit]), middle, end);
}
