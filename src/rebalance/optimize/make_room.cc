#include <algorithm>

#include "rebalance/optimize/pools.h"
#include "rebalance/optimize/room_searcher.h"
#include "rebalance/strategies/goals.h"

namespace stowage {
namespace {

// Searches once, in the first round.
class MakeRoom final : public Strategy {
 public:
  MakeRoom(SearchGoal& goal, MovePlanner& planner, const MakeRoomArgs& args)
      : goal_(goal), planner_(planner), args_(args) {}

  void FindCandidates() override {}

  void Propose() override {
    if (outcome_) return;
    const Prices no_prices;
    const PoolSurvey pools(goal_.cluster(), args_.pool_label, no_prices);
    planner_.plan().EndWave();
    RoomOutcome outcome = RoomSearcher(goal_, planner_, args_).Run();
    planner_.plan().EndWave();
    outcome.pools = pools.Changes(goal_.cluster().nodes().None());
    outcome_ = std::make_shared<const RoomOutcome>(std::move(outcome));
  }

  void Report(Plan& plan) override {
    plan.room = outcome_;
    if (args_.may_cordon) plan.cordons = NamesOfNodes(goal_.cluster(), goal_.closed());
  }

 private:
  SearchGoal& goal_;
  MovePlanner& planner_;
  const MakeRoomArgs& args_;
  std::shared_ptr<const RoomOutcome> outcome_;
};

// Admits pending pods. In a predicted plan it closes the nodes that pods leave, or their replacements would come back.
class MakeRoomGoal final : public SearchGoal {
 public:
  MakeRoomGoal(const StrategyContext& context, const MakeRoomArgs& args) : SearchGoal(context), args_(args) {}

  std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) override {
    return std::make_unique<MakeRoom>(*this, planner, args_);
  }

  std::optional<std::string> EvictionReason(PodId /*pod*/) override { return "it makes room for a pending pod"; }

  std::optional<std::string> WhyNotNow(PodId /*pod*/, const MoveConditions& conditions) override {
    const auto waits = [&](const std::string& key) {
      const std::optional<PodId> pod = cluster().FindPod(key);
      return pod && cluster().IsPending(*pod);
    };
    if (conditions.waiting_pods->empty() || std::ranges::any_of(*conditions.waiting_pods, waits)) return std::nullopt;
    return "the pods that it makes room for no longer wait";
  }

 private:
  const MakeRoomArgs& args_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const MakeRoomArgs& args) {
  return std::make_unique<MakeRoomGoal>(context, args);
}

}  // namespace stowage
