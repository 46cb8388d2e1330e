#include "rebalance/strategies/per_pod_strategy.h"

#include <map>
#include <queue>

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
    std::map<DisruptionLimits::WaveLimits, Queue> by_limits;
    for (size_t i = candidates_.size(); i-- > 0;)
      by_limits[planner_.limits().WaveLimitsOf(candidates_[i])].positions.push_back(i);
    queues_.clear();
    for (auto& [limits, queue] : by_limits) queues_.push_back(std::move(queue));
  }

  // Takes the candidates in order. Once one must wait, so must the rest of its queue, and they are not looked at.
  void Propose() override {
    std::priority_queue<std::pair<size_t, Queue*>, std::vector<std::pair<size_t, Queue*>>, std::greater<>> heads;
    for (Queue& queue : queues_) heads.emplace(queue.positions.back(), &queue);
    while (!heads.empty() && !goal_.pass().IsCancelled()) {
      Queue& queue = *heads.top().second;
      heads.pop();
      if (!ProposeFirstOf(queue)) continue;
      queue.positions.pop_back();
      if (!queue.positions.empty()) heads.emplace(queue.positions.back(), &queue);
    }
    std::erase_if(queues_, [](const Queue& queue) { return queue.positions.empty(); });
  }

 private:
  // Candidates that the same limits hold back.
  struct Queue {
    std::vector<size_t> positions;  // In `candidates_`, with the first last.
    std::optional<PodId> last_deferred;
  };

  // False if it must wait.
  bool ProposeFirstOf(Queue& queue) {
    const PodId pod = candidates_[queue.positions.back()];
    if (goal_.pass().progress().WasEvicted(pod)) return true;
    if (planner_.DeferToNextWave(pod)) {
      queue.last_deferred = pod;
      return false;
    }
    if (queue.last_deferred) planner_.NoteWaitedBehind(pod, *queue.last_deferred);
    if (std::optional<std::string> reason = goal_.EvictionReason(pod)) planner_.Propose(goal_, pod, std::move(*reason));
    return true;
  }

  PerPodGoal& goal_;
  MovePlanner& planner_;
  std::vector<PodId> candidates_;
  std::vector<Queue> queues_;
};

}  // namespace

std::unique_ptr<Strategy> PerPodGoal::MakeStrategy(MovePlanner& planner) {
  return std::make_unique<PerPodStrategy>(*this, planner);
}

}  // namespace stowage
