#include "rebalance/optimize/shrink_goal.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/optimize/compact_model.h"
#include "rebalance/optimize/removal_rules.h"
#include "rebalance/strategies/goals.h"

namespace stowage {

std::optional<std::string> ShrinkGoal::EvictionReason(PodId pod) {
  return closed().Has(*cluster().NodeOf(pod)) ? "its node is being freed" : "it makes room for another pod";
}

void ShrinkGoal::FilterDestinations(const Relocation& move, FeasibleNodes& feasible) {
  SearchGoal::FilterDestinations(move, feasible);
  if (args_.headroom == 0) return;
  for (const ResourceId resource : {ResourceId::kCpu, ResourceId::kMemory}) {
    const ResourceColumn& column = cluster().resources()[resource];
    const int64_t requested = cluster().ClassOf(move.replacement).resources.Of(resource).requested;
    for (const NodeId node : NodeMask(feasible.nodes())) {
      if (column.Free(node) - requested < HeadroomOn(column, node, args_.headroom))
        feasible.Reject(node, {"would be left with less than the headroom"});
    }
  }
}

// Every pod that is left must be one whose turn is still to come.
std::optional<std::string> ShrinkGoal::WhyNotNow(PodId pod, const MoveConditions& conditions) {
  const NodeId node = *cluster().NodeOf(pod);
  if (!closed().Has(node)) return std::nullopt;
  if (const auto why = WhyNotToRemove(cluster().nodes()[node])) return "its node cannot be freed: " + *why;
  const std::vector<std::string>& leaving = *conditions.leaving_pods;
  const std::span upcoming(std::ranges::find(leaving, cluster().pod(pod).meta.Key()), leaving.end());
  const std::optional<std::string> why = WhyNotEmptiedBy(context(), node, upcoming);
  return why ? std::optional("its node cannot be emptied: " + *why) : std::nullopt;
}

std::optional<std::string> WhyNotEmptiedBy(const StrategyContext& context, NodeId node,
                                           std::span<const std::string> leaving) {
  const Cluster& cluster = context.pass.cluster();
  const DisruptionLimits limits(context.pass, DisruptionLimits::Scope::kOneMove);
  for (const PodId pod : cluster.PodsOn(node)) {
    if (!KeepsNodeInUse(cluster.pod(pod)) || context.pass.progress().WasEvicted(pod)) continue;
    const std::string key = cluster.pod(pod).meta.Key();
    if (!Contains(leaving, key)) return "no move is left for " + key;
    if (const auto why = limits.WhyProtected(context.evictor, pod)) return fmt::format("{} stays: {}", key, *why);
  }
  return std::nullopt;
}

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const ShrinkArgs& args) {
  return std::make_unique<ShrinkGoal>(context, args);
}

}  // namespace stowage
