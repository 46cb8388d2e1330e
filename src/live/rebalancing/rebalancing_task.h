#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "kube/rest_config.h"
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
                            // Shows a plan before any of it is carried out. An error ends the pass.
  std::function<Result<>(Scheduler&, const Plan&)> on_plan;
};

// Rebalances a live cluster by a policy. It does the I/O for a Rollout: evictions, events, metrics and the log.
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
  // Nothing while Prometheus has yet to answer.
  std::optional<Result<PrometheusSamples>> PollPrometheus();
  void StartPass(Result<PrometheusSamples> samples);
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
  std::future<Result<PrometheusSamples>> samples_;
  std::jthread querying_;
};

}  // namespace stowage
