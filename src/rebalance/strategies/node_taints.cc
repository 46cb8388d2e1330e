#include <algorithm>

#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Moves pods off nodes whose taints they do not tolerate.
class NodeTaintsGoal final : public PerPodGoal {
 public:
  NodeTaintsGoal(const StrategyContext& context, const NodeTaintsArgs& args) : PerPodGoal(context), args_(args) {}

  std::optional<std::string> EvictionReason(PodId pod) override {
    if (!args_.scope.Covers(cluster().pod(pod))) return std::nullopt;
    return args_.EvictionReason(cluster().pod(pod), cluster().nodes()[*cluster().NodeOf(pod)]);
  }

  bool Repairs(PodId pod) const override {
    return std::ranges::any_of(cluster().nodes()[*cluster().NodeOf(pod)].taints, [&](const Taint& taint) {
      return taint.BarsScheduling() && args_.Violates(cluster().pod(pod), taint);
    });
  }

  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const Pod& replacement = cluster().pod(move.replacement);
    if (!args_.scope.Covers(replacement)) return;
    for (const auto& [taint, nodes] : cluster().nodes().taints()) {
      if (args_.Violates(replacement, taint)) feasible.Reject(nodes, {"has the taint " + taint.ToString()});
    }
  }

 private:
  const NodeTaintsArgs& args_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const NodeTaintsArgs& args) {
  return std::make_unique<NodeTaintsGoal>(context, args);
}

}  // namespace stowage
