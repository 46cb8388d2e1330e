#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Removes a pod for a fault of its own: it has failed, keeps restarting or is too old.
class RemovalGoal final : public PerPodGoal {
 public:
  RemovalGoal(const StrategyContext& context, const RemovalArgs& args) : PerPodGoal(context), args_(args) {}

  bool Removes() const override { return true; }

  std::optional<std::string> EvictionReason(PodId id) override {
    const Pod& pod = cluster().pod(id);
    return args_.scope.Covers(pod) ? args_.EvictionReason(pod, pass().options().now) : std::nullopt;
  }

  void Prioritize(std::vector<PodId>& pods) override { args_.Prioritize(cluster(), pass().options().now, pods); }

 private:
  const RemovalArgs& args_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const RemovalArgs& args) {
  return std::make_unique<RemovalGoal>(context, args);
}

}  // namespace stowage
