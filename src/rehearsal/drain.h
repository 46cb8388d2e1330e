#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"

namespace stowage {

struct BlockedEviction {
  PodId pod{};
  NodeId node{};
  std::optional<BudgetId> budget;  // None where no budget is the cause.
  std::string reason;
};

struct DrainOutcome {
  std::vector<BlockedEviction> blocked;
  int32_t rounds = 0;
  int32_t nodes_drained = 0;
};

// Cordons all the nodes, and drains them in the order given, as `kubectl drain --ignore-daemonsets` does.
// With a `surge`, each round adds a new node like each of that many old ones, drains those together, and removes them.
// `force` is kubectl's flag of that name.
DrainOutcome DrainNodes(Rehearsal& rehearsal, std::span<const NodeId> nodes, size_t surge, bool force);

}  // namespace stowage
