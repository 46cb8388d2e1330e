#include "rebalance/planner.h"

#include <chrono>
#include <deque>

#include "rebalance/draft.h"
#include "rebalance/strategy.h"

namespace stowage {
namespace {

// A policy's strategies at work on one draft.
class Planning {
 public:
  Planning(Scheduler& scheduler, const Policy& policy, const PlanOptions& options, const Focus* focus)
      : policy_(policy), draft_(scheduler, policy, options, focus) {}

  Draft& draft() { return draft_; }

  Result<> MakeStrategies() {
    for (const PolicyProfile& profile : policy_.profiles) {
      STOWAGE_ASSIGN(Evictor evictor, Evictor::Make(profile.evictor, draft_.cluster(), draft_.options().now));
      evictors_.push_back(std::move(evictor));
    }
    for (const bool balances : {false, true}) {
      for (size_t i = 0; i < policy_.profiles.size(); ++i) {
        for (const StrategyEntry& entry : policy_.profiles[i].strategies) {
          if (entry.balances != balances) continue;
          strategies_.push_back(entry.make({draft_, entry.name, policy_.profiles[i], evictors_[i]}));
          draft_.AddGuard(*strategies_.back());
          times_.push_back({std::string(entry.name), policy_.profiles[i].name});
        }
      }
    }
    return {};
  }

  // One look at the cluster by each strategy, and as many waves as their moves need. Returns whether any pod moved.
  bool RunRound() {
    const size_t before = draft_.steps().size();
    RunAll(&Strategy::Look);
    do {
      RunAll(&Strategy::Propose);
    } while (draft_.EndWave());
    return draft_.steps().size() > before;
  }

  void RunOnly(std::string_view name, std::string_view profile) {
    for (const auto& strategy : strategies_) {
      if (strategy->mandate().strategy != name || strategy->mandate().profile.name != profile) continue;
      strategy->Look();
      strategy->Propose();
    }
  }

  Plan Finish() {
    Plan plan = draft_.ToPlan();
    plan.times = times_;
    for (const auto& strategy : strategies_) strategy->Report(plan);
    return plan;
  }

 private:
  void RunAll(void (Strategy::*phase)()) {
    for (size_t i = 0; i < strategies_.size(); ++i) {
      const auto started = std::chrono::steady_clock::now();
      (*strategies_[i].*phase)();
      times_[i].seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    }
  }

  const Policy& policy_;
  Draft draft_;
  std::deque<Evictor> evictors_;
  std::vector<std::unique_ptr<Strategy>> strategies_;
  std::vector<StrategyTime> times_;
};

}  // namespace

SamplePercents SamplePercentsOf(const SchedulerConfig& config) {
  SamplePercents percents;
  for (const ProfileConfig& profile : config.profiles)
    percents[profile.scheduler_name] = profile.percentage_of_nodes_to_score;
  return percents;
}

Result<Plan> PlanRebalance(Scheduler& scheduler, const Policy& policy, const PlanOptions& options) {
  Planning planning(scheduler, policy, options, nullptr);
  STOWAGE_TRY(planning.MakeStrategies());
  if (planning.draft().nodes().Count() < 2) {
    planning.draft().Note("Fewer than two ready nodes match the policy, so there is nothing to rebalance.");
  } else {
    // One move can make another possible. No pod moves twice, so this ends.
    while (planning.RunRound() && options.mode != PlanMode::kUnverified) planning.draft().StartRound();
  }
  return planning.Finish();
}

Result<Confirmation> ConfirmMove(Scheduler& scheduler, const Policy& policy, const PlanOptions& options,
                                 const Move& move, std::span<const Move> later) {
  const Cluster& cluster = scheduler.cluster();
  const std::optional<PodId> pod = cluster.FindPod(move.pod);
  const std::optional<NodeId> node = cluster.nodes().Find(move.from);
  if (!pod || !node || cluster.pod(*pod).meta.uid != move.uid || cluster.pod(*pod).meta.terminating) {
    return Confirmation{.refusal = "it has gone already"};
  }
  if (options.mode == PlanMode::kUnverified) return Confirmation{};

  Focus focus{.pod = *pod, .node = *node, .later_sources = cluster.nodes().None()};
  for (const Move& next : later) {
    if (const std::optional<NodeId> source = cluster.nodes().Find(next.from)) focus.later_sources.Add(*source);
  }
  if (const std::optional<NodeId> planned = cluster.nodes().Find(move.to)) {
    focus.planned = planned;
    focus.later_sources.Remove(*planned);
  }
  Planning planning(scheduler, policy, options, &focus);
  STOWAGE_TRY(planning.MakeStrategies());
  planning.RunOnly(move.strategy, move.profile);

  const std::span<const Step> steps = planning.draft().steps().subspan(options.history.made.size());
  if (steps.empty() || steps[0].pod != *pod) {
    return Confirmation{
        .refusal = planning.draft().WhyKept(*pod).value_or(move.strategy + " no longer needs it to move"),
        .may_pass = steps.empty() && planning.draft().WhyHeldBack(*pod).has_value()};
  }
  Confirmation confirmation{.to = steps[0].move.to};
  for (const NodeId landing : steps[0].possible) confirmation.landings.push_back(cluster.nodes().NameOf(landing));
  return confirmation;
}

}  // namespace stowage
