#include "rehearsal/eviction.h"

#include "base/text.h"

namespace stowage {

BudgetHealth CurrentHealthOf(const Rehearsal& rehearsal, BudgetId budget) {
  BudgetHealth health = rehearsal.baseline().HealthOf(budget);
  if (const auto* change = FindOrNull(rehearsal.budget_changes(), budget)) health.healthy += change->healthy;
  // A fix may have changed the budget's rule.
  health.desired = static_cast<int32_t>(rehearsal.cluster().budgets()[budget].DesiredHealthy(health.expected));
  return health;
}

std::optional<EvictionRefusal> WhyEvictionIsRefused(const Rehearsal& rehearsal, PodId pod) {
  const PodState& state = rehearsal.state(pod);
  const DisruptionBudgets& budgets = rehearsal.cluster().budgets();
  const bool is_pending =
      state.stage != PodStage::kRunning && rehearsal.cluster().pod(pod).status.phase == Phase::kPending;
  if (!state.IsActive() || is_pending || budgets.empty()) return std::nullopt;
  const std::vector<BudgetId>& covering = budgets.Covering(rehearsal.cluster().ClassOf(pod));
  if (covering.empty()) return std::nullopt;
  const BudgetId id = covering[0];
  const std::string name = budgets[id].meta.Key();
  if (covering.size() > 1) {
    return EvictionRefusal{id, fmt::format("it is under two budgets, {} and {}, which the Eviction API refuses", name,
                                           budgets[covering[1]].meta.Key())};
  }
  if (!state.ready && budgets[id].always_allows_unhealthy) return std::nullopt;
  const BudgetHealth health = CurrentHealthOf(rehearsal, id);
  if (health.lacks_scale) {
    return EvictionRefusal{id, fmt::format("budget {} needs a number of replicas, and {} has none", name,
                                           rehearsal.owner(*health.lacks_scale).Title())};
  }
  if (!state.ready && health.healthy >= health.desired && health.desired > 0) return std::nullopt;
  if (health.healthy > health.desired && health.expected > 0) return std::nullopt;
  return EvictionRefusal{id, fmt::format("budget {} wants {}, and has {}", name,
                                         Counted(static_cast<size_t>(health.desired), "healthy pod"), health.healthy)};
}

}  // namespace stowage
