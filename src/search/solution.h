#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "search/objective.h"

namespace stowage::search {

// The most value, and then the fewest moves.
struct Score {
  int64_t value = 0;
  int32_t moves = 0;

  bool Beats(const Score& other) const { return std::pair(value, -moves) > std::pair(other.value, -other.moves); }
};

struct Solution {
  Score score;
  std::vector<PrizeId> won;
  std::vector<Step> steps;  // The moves in an order that works, and then the placements.
  NodeMask open;            // The nodes that stay. It has no capacity in the empty solution.
};

}  // namespace stowage::search
