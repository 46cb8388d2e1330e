#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "base/time.h"

namespace stowage {

// Upstream's measures, in its order. Less is better.
struct PreemptionCost {
  int32_t protected_victims = 0;
  int32_t highest_priority = INT32_MIN;
  int64_t priority_sum = 0;  // Each is raised above zero, so that one more victim never lowers the sum.
  int64_t victims = 0;
  int64_t seniority = INT64_MIN;  // Of the oldest victim of the highest priority.

  static int64_t Raised(int32_t priority) { return int64_t{priority} - INT32_MIN; }
  static int64_t Seniority(Time started) { return -started.time_since_epoch().count(); }

  void Add(const auto& victim, bool is_protected) {
    protected_victims += is_protected ? 1 : 0;
    priority_sum += Raised(victim.priority);
    ++victims;
    std::tie(highest_priority, seniority) =
        std::max(std::pair(highest_priority, seniority), std::pair(victim.priority, Seniority(victim.started)));
  }
  auto operator<=>(const PreemptionCost&) const = default;
};

}  // namespace stowage
