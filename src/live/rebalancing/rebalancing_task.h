#pragma once

#include <functional>
#include <memory>

#include "kube/rest_config.h"
#include "live/rebalancing/background_planner.h"
#include "live/rebalancing/plan_executor.h"
#include "live/rebalancing/rebalance_history.h"
#include "live/task.h"

namespace stowage {

struct RebalancingOptions {
  static constexpr std::chrono::minutes kDefaultWaveTimeout{5};

  PlanMode mode = PlanMode::kPredicted;
  SamplePercents samples;
  Duration interval{};  // From the end of one pass to the start of the next. Zero makes one pass.
  Duration wave_timeout = kDefaultWaveTimeout;
  bool dry_run = false;
  std::optional<Time> now;  // To judge ages by, in place of the clock.
  RestConfig rest_config;   // For the Secret that holds a Prometheus token.

  // Shows a pass's first plan, with the copy of the cluster that it was made on, before any of it is carried out.
  // An error ends the pass.
  std::function<Result<>(Scheduler&, const Plan&)> on_plan;
  // Asks Prometheus, on the planner's thread. The default asks the one that the policy names.
  std::function<Result<PrometheusSamples>(const std::stop_token&)> query_prometheus;
  // Gives a plan that was made beforehand, on the planner's thread. No other is made, whatever becomes of it.
  BackgroundPlanner::MakePlan given_plan;
  // Holds the engine until each plan is made, for a caller whose clock is not the real one.
  bool waits_for_plans = false;
};

// Rebalances a live cluster by a policy. It does the I/O for a PlanExecutor: evictions, events, metrics and the log.
class RebalancingTask final : public Task {
 public:
  RebalancingTask(TaskContext context, Policy policy, RebalancingOptions options);

  std::vector<WatchSpec> ExtraKinds() const override;
  void Start(Instant now) override;
  void BeforeChange(const Change& change) override;
  void AfterPodChange(PodId pod) override;
  Instant Tick(Instant now) override;
  bool IsFinished() const override { return next_pass_ == Instant::max(); }

  // The pass under way, else the last one.
  const PassResult& result() const { return executor_ ? executor_->result() : last_; }

 private:
  bool IsDryRun() const { return options_.dry_run || policy_.dry_run; }
  BackgroundPlanner::Job NextJob();
  // Starts a plan if none is under way. Returns whether it has been made and taken up.
  bool PollPlanner();
  void StartPass(Result<BackgroundPlanner::Planned> planned);
  void EndPass(PassResult result, const NameSet& troubled);
  void FailPass(const Error& error) { EndPass({.stopped = error.message, .error = error}, {}); }
  void Evict(const Move& move);
  void Tell(const MoveResult& result);
  void TellCapped(const Plan& plan);
  void CountEviction(std::string_view result, std::string_view strategy, std::string_view profile,
                     const ObjectMeta& pod, std::string_view node);
  void WarnOwner(const ObjectMeta& pod, std::string_view node, std::string_view why);

  TaskContext context_;
  const Policy policy_;
  const RebalancingOptions options_;
  RebalanceHistory history_;
  std::unique_ptr<PlanExecutor> executor_;
  PassResult last_;
  Instant now_;
  Instant next_pass_;
  Instant pass_started_;
  bool pod_is_new_ = false;
  BackgroundPlanner planner_;  // Last, so that its thread ends before all that it reads.
};

}  // namespace stowage
