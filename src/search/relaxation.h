#pragma once

#include <cstdint>
#include <vector>

#include "search/objective.h"

namespace stowage::search {

// What an objective's limits alone say, as if pods could be cut up and prizes won in part.
struct Relaxation {
  int64_t bound = 0;                // No plan is worth more.
  std::vector<PrizeId> best_first;  // By value for what each takes of the limits that bind.
};

Relaxation Relax(const Objective& objective);

}  // namespace stowage::search
