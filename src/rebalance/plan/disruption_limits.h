#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalance/plan/pass.h"

namespace stowage {

// Says whether a pod may go, and in which wave: by protections, back-offs, caps, disruption budgets and gangs.
//
// A wave starts once the replacements of the one before are ready, so each has every budget to itself. Where no budget
// covers a workload, a wave takes one of its pods, or a tenth of them.
class DisruptionLimits {
 public:
  enum class Scope {
    kEvictionApi,  // Only what stops the descheduler: no regard for workloads, or for autoscalers' annotations.
    kOneMove,      // Enough for WhyImmovable, so a workload's pods are not all counted.
    kWaves,
  };

  DisruptionLimits(const Pass& pass, Scope scope) : pass_(pass), cluster_(pass.cluster()), scope_(scope) {}

  // Each gives a reason, or nothing. No wave could take the pod, whatever its landing:
  std::optional<std::string> WhyImmovable(const Evictor& evictor, PodId pod);
  // The part of that which is due to its protections and back-offs:
  std::optional<std::string> WhyProtected(const Evictor& evictor, PodId pod) const;
  // The part which is due to its budget, its gang or its fellow replicas, and so may pass:
  std::optional<std::string> WhyHeldBack(PodId pod);
  // One of the policy's caps is reached:
  std::optional<std::string> WhyCapped(PodId pod) const;
  // This wave cannot take it:
  std::optional<std::string> WhyNotIn(int32_t wave, PodId pod);
  // Pods that are equal in this get the same answer from WhyNotIn: their budgets, and their workload.
  using WaveLimits = std::pair<std::vector<BudgetId>, std::string_view>;
  WaveLimits WaveLimitsOf(PodId pod);

  bool IsOnlyReplica(PodId pod);
  // `delta` is 1 or -1, and each undoes the other.
  void Count(int32_t wave, PodId pod, int32_t delta);

 private:
  struct Replicas {
    std::string name;
    int32_t wanted = 0;
    int32_t ready = 0;
    FlatMap<int32_t, int32_t> taken;  // By wave.
  };

  // Null for a pod that has no controller or does not serve.
  Replicas* ReplicasOf(PodId pod);
  void CountReplicas(const PodClass& member, Replicas& replicas) const;
  std::vector<BudgetId> BudgetsOf(PodId pod) const;
  std::optional<std::string> WhyGangMustWait(int32_t wave, PodId pod) const;

  const Pass& pass_;
  const Cluster& cluster_;
  Scope scope_;
  FlatMap<std::pair<int32_t, BudgetId>, int32_t> charged_;             // By wave and budget.
  std::map<std::pair<int32_t, std::string>, int32_t> taken_of_gangs_;  // By wave and Gang::Key.
  std::map<std::string, Replicas> workloads_;
  FlatMap<ClassId, Replicas*> workload_of_;
};

}  // namespace stowage
