#include "rebalance/planner.h"

#include "rebalance/descheduler/descheduler.h"
#include "rebalance/plan/closing_notes.h"
#include "rebalance/plan/move_planner.h"
#include "rebalance/plan/strategy_timer.h"
#include "rebalance/strategies/goals.h"

namespace stowage {
namespace {

// A policy's verified strategies at work on one plan.
class VerifiedPlanning {
 public:
  explicit VerifiedPlanning(Pass& pass) : pass_(pass), planner_(pass), goals_(MakeGoals(pass)), timer_(pass) {
    for (const auto& goal : goals_) {
      planner_.verifier().AddGoal(*goal);
      strategies_.push_back(goal->MakeStrategy(planner_));
    }
  }

  // Returns the thresholds that the round goes by.
  std::vector<UtilizationBounds> StartRound() {
    planner_.StartRound();
    RunAll(&Strategy::FindCandidates);
    std::vector<UtilizationBounds> bounds;
    bounds.reserve(goals_.size());
    for (const auto& goal : goals_) bounds.push_back(goal->Bounds());
    return bounds;
  }

  // Returns whether any pod moved.
  bool RunRound() {
    const size_t before = planner_.plan().moves().size();
    planner_.SetBounds(StartRound());
    do {
      RunAll(&Strategy::Propose);
    } while (planner_.EndWave());
    return planner_.plan().moves().size() > before;
  }

  Plan Finish() {
    for (std::string& note : planner_.verifier().Notes()) planner_.plan().Note(std::move(note));
    Plan plan = planner_.plan().ToPlan();
    plan.times = timer_.times();
    for (const auto& strategy : strategies_) strategy->Report(plan);
    return plan;
  }

 private:
  void RunAll(void (Strategy::*phase)()) {
    for (size_t i = 0; i < strategies_.size() && !pass_.IsCancelled(); ++i)
      timer_.Time(i, [&] { (*strategies_[i].*phase)(); });
  }

  Pass& pass_;
  MovePlanner planner_;
  std::vector<std::unique_ptr<Goal>> goals_;
  std::vector<std::unique_ptr<Strategy>> strategies_;
  StrategyTimer timer_;
};

Plan PlanVerified(Pass& pass) {
  VerifiedPlanning planning(pass);
  // One move can make another possible. No pod moves twice, so this ends.
  for (bool moved = true; moved;) moved = planning.RunRound();
  return pass.IsCancelled() ? Plan() : planning.Finish();
}

}  // namespace

SamplePercents SamplePercentsOf(const SchedulerConfig& config) {
  SamplePercents percents;
  for (const ProfileConfig& profile : config.profiles)
    percents[profile.scheduler_name] = profile.percentage_of_nodes_to_score;
  return percents;
}

Result<std::vector<UtilizationBounds>> CurrentBounds(Scheduler& scheduler, const Policy& policy,
                                                     const PlanOptions& options) {
  Pass pass(scheduler, policy, options);
  STOWAGE_TRY(pass.Refresh());
  return VerifiedPlanning(pass).StartRound();
}

Result<Plan> PlanRebalance(Scheduler& scheduler, const Policy& policy, const PlanOptions& options) {
  Pass pass(scheduler, policy, options);
  STOWAGE_TRY(pass.Refresh());
  Plan plan = options.mode == PlanMode::kUnverified ? PlanAsDescheduler(pass) : PlanVerified(pass);
  if (pass.IsCancelled()) return Fail("planning was cancelled");
  AddClosingNotes(pass, plan);
  return plan;
}

}  // namespace stowage
