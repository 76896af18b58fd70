// The ideal generator. Each 64 traces have a key, and each random bit of the chip has a number, so
// a trace gets the same bits however the program was folded.
#pragma once

#include <cstdint>

// SplitMix64 by Steele, Lea and Flood, for a word or a vector of them
template <typename Words>
static inline Words random_bits(Words key, uint64_t number) {
  Words x = key + number * 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
  x = (x ^ x >> 27) * 0x94d049bb133111ebu;
  return x ^ x >> 31;
}
