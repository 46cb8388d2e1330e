#include "rebalance/plan/anti_affinity.h"
#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Moves pods that share a domain with a pod that their required anti-affinity shuns. The scheduler's own filter keeps
// a replacement from doing so again, so it needs no veto.
class PodAntiAffinityGoal final : public PerPodGoal {
 public:
  PodAntiAffinityGoal(const StrategyContext& context, const PodAntiAffinityArgs& args)
      : PerPodGoal(context), args_(args) {}

  bool Repairs(PodId /*pod*/) const override { return true; }

  std::optional<std::string> EvictionReason(PodId pod) override {
    if (!args_.scope.Covers(cluster().pod(pod))) return std::nullopt;
    const auto selects = [&](const AffinityTerm& term, const PodClass& other) {
      return !other.terminating && cluster().objects().Selects(term.pods, other.ns, other.labels);
    };
    return DescribeAntiAffinityClash(pass(), args_.scope, pod, {selects});
  }

 private:
  const PodAntiAffinityArgs& args_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const PodAntiAffinityArgs& args) {
  return std::make_unique<PodAntiAffinityGoal>(context, args);
}

}  // namespace stowage
