#pragma once

#include <chrono>
#include <map>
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

  // Their workloads that have fewer ready pods than the plan found, and either lack a pod or have one that is newer
  // than the plan and not ready. In order of name.
  std::vector<std::string> UnreadyWorkloads(const Cluster& cluster) const;
  // The longest grace period of their pods that are still terminating. Nothing if none is.
  std::optional<std::chrono::seconds> LongestGrace(const Cluster& cluster) const;

 private:
  bool Concern(std::string_view ns, const OwnerReference& owner) const;

  std::vector<Move> gone_;
  std::map<std::string, int32_t> ready_before_;
  std::set<std::string> workloads_;
  std::set<std::string> unowned_;  // The pods of a plan that names no workloads.
  Time since_;                     // No replacement is older.
};

}  // namespace stowage
