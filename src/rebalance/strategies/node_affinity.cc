#include <algorithm>

#include "base/text.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

struct NodeAffinityArgs {
  PodScope scope;
  bool required = false;
  bool preferred = false;
};

// Moves pods whose node no longer meets their node affinity, or is not one that they prefer most.
class NodeAffinityViolations final : public PodByPod {
 public:
  NodeAffinityViolations(const Mandate& mandate, const NodeAffinityArgs& args)
      : PodByPod(mandate, args.scope, Purpose::kRelocates), args_(args) {}

  void Guard(PodId pod, FeasibleNodes& feasible) override {
    if (MindsPreferences(pod) && !BreaksRequired(pod))
      KeepFrom(WeightsOf(pod).by_node[HomeOf(pod)], pod, feasible, "it prefers less");
  }

 private:
  struct Weights {
    IdVector<NodeId, int64_t> by_node;
    int64_t best = 0;
  };

  const NodeConstraints& RulesOf(PodId pod) const { return *cluster().pod(pod).spec->node_constraints; }
  bool MindsPreferences(PodId pod) const { return args_.preferred && !RulesOf(pod).preferred.empty() && Covers(pod); }
  bool BreaksRequired(PodId pod) const {
    return args_.required && RulesOf(pod).required && !RulesOf(pod).Allows(cluster().nodes()[HomeOf(pod)].meta);
  }

  const Weights& WeightsOf(PodId pod) {
    const auto [entry, is_new] = weights_.try_emplace(cluster().pod(pod).spec->node_constraints);
    Weights& weights = entry->second;
    if (!is_new) return weights;
    weights.by_node.resize(cluster().nodes().capacity());
    for (const PreferredSchedulingTerm& preferred : RulesOf(pod).preferred) {
      for (const NodeId node : cluster().nodes().Matching(preferred.term)) weights.by_node[node] += preferred.weight;
    }
    for (const NodeId node : draft().nodes()) weights.best = std::max(weights.best, weights.by_node[node]);
    return weights;
  }

  void KeepFrom(int64_t least, PodId pod, FeasibleNodes& feasible, std::string_view reason) {
    const Weights& weights = WeightsOf(pod);
    for (const NodeId node : feasible.nodes()) {
      if (weights.by_node[node] < least) feasible.Reject(node, {reason});
    }
  }

  std::optional<std::string> Charge(PodId pod) override {
    const bool breaks = BreaksRequired(pod);
    if (!breaks && (!MindsPreferences(pod) || WeightsOf(pod).by_node[HomeOf(pod)] >= WeightsOf(pod).best))
      return std::nullopt;
    if (!draft().verifies() && !RoughlyFits(cluster(), pod, draft().nodes())) return std::nullopt;
    return breaks ? "its node no longer meets its required affinity" : "it prefers another node";
  }

  void Aim(PodId pod, FeasibleNodes& feasible) override {
    if (!BreaksRequired(pod)) KeepFrom(WeightsOf(pod).by_node[HomeOf(pod)] + 1, pod, feasible, "it likes no better");
    if (draft().options().mode != PlanMode::kSteered || !MindsPreferences(pod) || feasible.records_reasons()) return;
    // A second best node would only have it moved again.
    int64_t best = 0;
    for (const NodeId node : feasible.nodes()) best = std::max(best, WeightsOf(pod).by_node[node]);
    KeepFrom(best, pod, feasible, {});
  }

  const NodeAffinityArgs& args_;
  FlatMap<Shared<NodeConstraints>, Weights> weights_;
};

}  // namespace

std::vector<StrategyFactory> DecodeNodeAffinityViolations(Field args, MetricsSources& /*metrics*/) {
  constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
  const std::vector<std::string> types = DecodeNames(args["nodeAffinityType"], {kRequired, kPreferred});
  if (types.empty()) args["nodeAffinityType"].Reject("is missing; list {} or {}", kRequired, kPreferred);
  return {FactoryOf<NodeAffinityViolations>(
      NodeAffinityArgs{DecodePodScope(args), Contains(types, kRequired), Contains(types, kPreferred)})};
}

}  // namespace stowage
