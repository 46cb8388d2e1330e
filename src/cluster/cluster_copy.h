#pragma once

#include <string>
#include <vector>

#include "cluster/allocation.h"
#include "model/snapshot.h"

namespace stowage {

// A cluster as plain values, from which another thread can build one of its own.
struct ClusterCopy {
  // For a pod of which the cluster knows more than its object says.
  struct PodState {
    size_t position = 0;  // In the snapshot.
    std::string node;     // Empty for none, as is the next.
    std::string nominated_node;
    AllocationPtr allocation;
    bool listed = true;
  };
  struct BudgetState {
    std::string key;
    int32_t allowed = 0;
  };

  Snapshot snapshot;
  std::vector<PodState> pods;
  std::vector<BudgetState> budgets;
};

}  // namespace stowage
