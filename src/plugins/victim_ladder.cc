#include "plugins/victim_ladder.h"

#include <algorithm>

namespace stowage {

VictimLadder::VictimLadder(const Cluster& cluster, NodeId node) {
  rungs.reserve(cluster.PodsOn(node).size());
  for (const PodId id : cluster.PodsOn(node)) {
    const PodClass& pod = cluster.ClassOf(id);
    const std::vector<BudgetId> budgets = cluster.budgets().ChargedFor(pod, cluster.pod(id).meta.name);
    rungs.push_back({.pod = id,
                     .priority = pod.priority,
                     .started = cluster.pod(id).status.started.value_or(Time::max()),
                     .cpu = pod.demand.Of(ResourceId::kCpu).requested,
                     .memory = pod.demand.Of(ResourceId::kMemory).requested,
                     .demand = &pod.demand,
                     .first_budget = static_cast<uint32_t>(charges.size()),
                     .budget_count = static_cast<uint32_t>(budgets.size())});
    for (const BudgetId budget : budgets) {
      charges.push_back(budget);
      const auto known = std::ranges::find(exposures, budget, &Exposure::budget);
      ++(known == exposures.end() ? exposures.emplace_back(Exposure{budget}) : *known).pods;
    }
  }
  std::ranges::sort(rungs, [](const Rung& a, const Rung& b) {
    return std::tie(a.priority, b.started, b.pod) < std::tie(b.priority, a.started, a.pod);
  });
}

bool VictimLadder::MayBreak(const Budgets& budgets) const {
  return std::ranges::any_of(exposures, [&](const Exposure& each) { return each.pods > budgets.Allowed(each.budget); });
}

}  // namespace stowage
