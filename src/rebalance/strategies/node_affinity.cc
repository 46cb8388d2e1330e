#include "rebalance/plan/node_preferences.h"
#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Moves pods whose node no longer meets their node affinity, or is not one that they prefer most.
class NodeAffinityGoal final : public PerPodGoal {
 public:
  NodeAffinityGoal(const StrategyContext& context, const NodeAffinityArgs& args)
      : PerPodGoal(context), args_(args), preferences_(context.pass) {}

  std::optional<std::string> EvictionReason(PodId pod) override {
    if (!args_.scope.Covers(cluster().pod(pod))) return std::nullopt;
    return preferences_.EvictionReason(args_, cluster().pod(pod), *cluster().NodeOf(pod));
  }

  bool Repairs(PodId pod) const override {
    return args_.BreaksRequired(cluster().pod(pod), cluster().nodes()[*cluster().NodeOf(pod)]);
  }

  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const Pod& replacement = cluster().pod(move.replacement);
    if (args_.MindsPreferences(replacement) && !BreaksRequired(move))
      RejectBelow(preferences_.WeightOf(replacement, move.from), replacement, feasible, "it prefers less");
  }

  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const Pod& replacement = cluster().pod(move.replacement);
    if (!BreaksRequired(move))
      RejectBelow(preferences_.WeightOf(replacement, move.from) + 1, replacement, feasible, "it likes no better");
    // A second best node would only have it moved again.
    if (pass().steers() && args_.MindsPreferences(replacement) && !feasible.records_reasons())
      RejectBelow(preferences_.BestWeight(replacement, feasible.nodes()), replacement, feasible, {});
  }

  void Reset(const UtilizationBounds& /*bounds*/) override { preferences_.Clear(); }

 private:
  bool BreaksRequired(const Relocation& move) const {
    return args_.BreaksRequired(cluster().pod(move.pod), cluster().nodes()[move.from]);
  }

  void RejectBelow(int64_t least, const Pod& pod, FeasibleNodes& feasible, std::string_view reason) {
    for (const auto& [weight, nodes] : preferences_.Of(pod)) {
      if (weight < least) feasible.Reject(nodes, {reason});
    }
  }

  const NodeAffinityArgs& args_;
  NodePreferences preferences_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const NodeAffinityArgs& args) {
  return std::make_unique<NodeAffinityGoal>(context, args);
}

}  // namespace stowage
