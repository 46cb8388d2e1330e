#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schedule/scheduler.h"

namespace stowage {

// Evictions from one node after which a pending pod fits there, and every replacement fits elsewhere.
struct Clearing {
  struct Departure {
    PodId pod{};
    std::optional<NodeId> to;  // Where its replacement lands. A pod that is terminating already has none.
  };

  NodeId node{};
  std::vector<Departure> departures;

  // "move shop/api-1 from n2 to n1"
  std::string Describe(const Cluster& cluster) const;
};

// The least harmful one that a bounded search of `nodes` finds: fewest pods with no owner, then fewest evictions that
// a budget forbids, then fewest pods.
std::optional<Clearing> FindClearing(Scheduler& scheduler, PodId pod, std::span<const NodeId> nodes);

}  // namespace stowage
