#include "rebalance/waves.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::vector<BudgetId> Waves::BudgetsOf(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  // The Eviction API asks no budget about a pod that does not run. A manifest has no phase, and is taken to.
  if (pod.IsFinished() || (pod.status.phase == Phase::kPending && !pod.IsAvailable())) return {};
  // Nor does it charge for one that is crashing, which the budget has counted as down already.
  if (!pod.IsAvailable() && !pod.status.containers.empty()) return {};
  return cluster_.budgets().ChargedFor(cluster_.ClassOf(id), pod.meta.name);
}

Waves::Replicas* Waves::ReplicasOf(PodId pod) {
  if (!minds_workloads_ || !cluster_.pod(pod).IsAvailable()) return nullptr;
  if (workloads_.empty()) {
    FlatMap<std::string, size_t> by_name;
    for (const PodClass& each : cluster_.classes().all()) {
      if (each.members == 0 || each.terminating || each.controller_kind.empty()) continue;
      const auto [entry, is_new] =
          by_name.try_emplace(each.controller_kind + " " + ObjectKey(each.ns, each.controller_name), workloads_.size());
      if (is_new) workloads_.push_back({.name = entry->first});
      workloads_[entry->second].classes.push_back(&each);
      workload_of_.emplace(each.id, entry->second);
    }
  }
  const size_t* index = FindOrNull(workload_of_, cluster_.ClassOf(pod).id);
  if (!index) return nullptr;
  Replicas& replicas = workloads_[*index];
  if (!std::exchange(replicas.counted, true)) Tally(replicas);  // Before the plan has moved any of them.
  return &replicas;
}

void Waves::Tally(Replicas& replicas) const {
  for (const PodClass* each : replicas.classes) {
    for (const PodClass::Placement& placed : each->placed) {
      ++replicas.wanted;
      replicas.ready += cluster_.pod(placed.pod).IsAvailable() ? 1 : 0;
    }
  }
  const PodClass& any = *replicas.classes[0];
  if (const Workload* owner = cluster_.objects().FindWorkload(any.controller_kind, any.ns, any.controller_name)) {
    replicas.wanted = std::max(replicas.wanted, owner->replicas);
  }
}

std::optional<std::string> Waves::WhyNever(PodId pod) {
  const std::vector<BudgetId> budgets = BudgetsOf(pod);
  if (budgets.size() > 1) {
    return fmt::format("the budgets {} and {} both cover it, and the Eviction API refuses such a pod",
                       cluster_.budgets()[budgets[0]].meta.Key(), cluster_.budgets()[budgets[1]].meta.Key());
  }
  if (!budgets.empty() && cluster_.budgets().Allowed(budgets[0]) <= 0) {
    return fmt::format("the budget {} allows no disruption", cluster_.budgets()[budgets[0]].meta.Key());
  }
  const Replicas* replicas = ReplicasOf(pod);
  if (replicas && replicas->ready == 1 && replicas->wanted > 1) {
    return fmt::format("it is the last ready replica of {}", replicas->name);
  }
  return std::nullopt;
}

std::optional<std::string> Waves::WhyNotIn(int32_t wave, PodId pod) {
  constexpr int32_t kUnbudgetedShare = 10;
  const std::vector<BudgetId> budgets = BudgetsOf(pod);
  for (const BudgetId budget : budgets) {
    const int32_t* charged = FindOrNull(charged_, std::pair(wave, budget));
    if (const int32_t allowed = cluster_.budgets().Allowed(budget); charged && *charged >= std::max(allowed, 1)) {
      return fmt::format("the budget {} allows {} at a time", cluster_.budgets()[budget].meta.Key(), allowed);
    }
  }
  Replicas* replicas = ReplicasOf(pod);
  if (!replicas) return std::nullopt;
  const int32_t most = std::max(1, budgets.empty() ? replicas->ready / kUnbudgetedShare : replicas->ready - 1);
  if (replicas->taken[wave] < most) return std::nullopt;
  return fmt::format("{} moves {} at a time", replicas->name, most);
}

bool Waves::IsOnlyReplica(PodId pod) {
  const Replicas* replicas = ReplicasOf(pod);
  return replicas && replicas->wanted == 1;
}

void Waves::Count(int32_t wave, PodId pod, int32_t delta) {
  for (const BudgetId budget : BudgetsOf(pod)) charged_[{wave, budget}] += delta;
  if (Replicas* replicas = ReplicasOf(pod)) replicas->taken[wave] += delta;
}

}  // namespace stowage
