#pragma once

#include <optional>

#include "deploy/capacity.h"
#include "deploy/division.h"

namespace stowage {

struct DeployPlan {
  DeployGoal goal;
  Capacity capacity;  // From before the plan.
  IdVector<NodeId, std::vector<PodId>> added;
  std::vector<PodId> pods;         // The same pods, in an order in which each passes the filters.
  std::optional<Refusal> refusal;  // With one, nothing is added.

  size_t NodesUsed() const;
};

// Divides the replicas among the nodes, and leaves them placed in the cluster with their allocations. Each has passed
// the profile's filters. Fails for a goal that is out of range.
[[nodiscard]] Result<DeployPlan> PlanDeploy(Replicas& replicas, const DeployGoal& goal);

}  // namespace stowage
