#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace stowage {

// Folds `value` into `seed` so that every bit of either affects every bit of the result.
constexpr uint64_t MixHash(uint64_t seed, uint64_t value) {
  const __uint128_t product = static_cast<__uint128_t>(seed + 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U;
  const uint64_t folded = (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U)) + value;
  const __uint128_t second = static_cast<__uint128_t>(folded) * 0x94d049bb133111ebU;
  return static_cast<uint64_t>(second) ^ static_cast<uint64_t>(second >> 64U);
}

inline uint64_t HashText(std::string_view text) { return std::hash<std::string_view>{}(text); }

}  // namespace stowage
