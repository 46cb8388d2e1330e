#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/saved/saved_plan.h"

namespace stowage {

// The moves of a saved plan whose pods have gone. An earlier run may have made them, and ended before their wave did.
// That run left no record, so what has become of them is read from the cluster.
class EarlierMoves {
 public:
  EarlierMoves() = default;
  EarlierMoves(const SavedPlan& saved, std::vector<Move> gone, Time now);

  // Their workloads that lack a pod, or have one that is newer than the plan and not ready. In order of name.
  std::vector<std::string> UnreadyWorkloads(const Cluster& cluster) const;
  // The longest grace period of their pods that are still terminating. Nothing if none is.
  std::optional<std::chrono::seconds> LongestGrace(const Cluster& cluster) const;

 private:
  bool Concern(std::string_view ns, const OwnerReference& owner) const;

  std::vector<Move> gone_;
  std::set<std::string> workloads_;
  std::set<std::string> unowned_;  // The pods for which the plan names no workload.
  Time since_;                     // No replacement is older.
};

}  // namespace stowage
