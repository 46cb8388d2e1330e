#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/hash.h"

namespace stowage::search {

// Gives the same numbers with every standard library, which <random>'s distributions do not.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(MixHash(seed, 0)) {}

  size_t Below(size_t bound) { return static_cast<size_t>((static_cast<__uint128_t>(Next()) * bound) >> 64U); }
  // From 0 up to, but not including, 1.
  float Fraction() { return static_cast<float>(Next() >> 40U) / (1 << 24); }
  bool Chance(double probability) { return Fraction() < probability; }

  // The list must not be empty.
  template <class List>
  auto OneOf(const List& list) {
    return list.data()[Below(list.size())];
  }
  template <class List>
  void Shuffle(List& list) {
    for (size_t left = list.size(); left > 1; --left) std::swap(list[left - 1], list[Below(left)]);
  }

 private:
  uint64_t Next() { return MixHash(++drawn_, seed_); }

  uint64_t seed_;
  uint64_t drawn_ = 0;
};

}  // namespace stowage::search
