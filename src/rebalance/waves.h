#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// How many pods may be down together. A wave starts once the replacements of the one before are ready, so each has
// every budget to itself. Where no budget covers a workload, a wave takes one of its pods, or a tenth of them.
class Waves {
 public:
  // With `minds_workloads` off, only budgets count, as for the Eviction API.
  Waves(const Cluster& cluster, bool minds_workloads) : cluster_(cluster), minds_workloads_(minds_workloads) {}

  // Why no wave can take the pod, or nothing.
  std::optional<std::string> WhyNever(PodId pod);
  // Why this wave cannot, or nothing.
  std::optional<std::string> WhyNotIn(int32_t wave, PodId pod);
  bool IsOnlyReplica(PodId pod);
  // `delta` is 1 or -1, and each undoes the other.
  void Count(int32_t wave, PodId pod, int32_t delta);

 private:
  struct Replicas {
    std::string name;
    std::vector<const PodClass*> classes;
    bool counted = false;
    int32_t wanted = 0;
    int32_t ready = 0;
    FlatMap<int32_t, int32_t> taken;  // By wave.
  };

  // Null for a pod that has no controller or does not serve.
  Replicas* ReplicasOf(PodId pod);
  void Tally(Replicas& replicas) const;
  std::vector<BudgetId> BudgetsOf(PodId pod) const;

  const Cluster& cluster_;
  bool minds_workloads_;
  FlatMap<std::pair<int32_t, BudgetId>, int32_t> charged_;  // By wave and budget.
  std::vector<Replicas> workloads_;
  FlatMap<ClassId, size_t> workload_of_;
};

}  // namespace stowage
