#include "rebalance/strategies/per_pod_strategy.h"

#include "rebalance/plan/move_planner.h"

namespace stowage {
namespace {

class PerPodStrategy final : public Strategy {
 public:
  PerPodStrategy(PerPodGoal& goal, MovePlanner& planner) : goal_(goal), planner_(planner) {}

  void FindCandidates() override {
    const auto is_wanted = [&](PodId pod) {
      return (goal_.Removes() || !goal_.cluster().pod(pod).IsFinished()) && goal_.EvictionReason(pod);
    };
    candidates_ =
        FindPodsToEvict(goal_.context(), is_wanted, [&](std::vector<PodId>& pods) { goal_.Prioritize(pods); });
  }

  void Propose() override {
    std::vector<PodId> waiting;
    for (const PodId pod : candidates_) {
      if (goal_.pass().IsCancelled()) return;
      if (goal_.pass().progress().WasEvicted(pod)) continue;
      if (planner_.DeferToNextWave(pod)) {
        waiting.push_back(pod);
      } else if (std::optional<std::string> reason = goal_.EvictionReason(pod)) {
        planner_.Propose(goal_, pod, std::move(*reason));
      }
    }
    candidates_ = std::move(waiting);
  }

 private:
  PerPodGoal& goal_;
  MovePlanner& planner_;
  std::vector<PodId> candidates_;
};

}  // namespace

std::unique_ptr<Strategy> PerPodGoal::MakeStrategy(MovePlanner& planner) {
  return std::make_unique<PerPodStrategy>(*this, planner);
}

}  // namespace stowage
