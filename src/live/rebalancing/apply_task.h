#pragma once

#include <optional>

#include "kube/client.h"
#include "live/rebalancing/rebalancing_task.h"
#include "rebalance/saved/resume.h"

namespace stowage {

// Carries a saved plan out beside another scheduler: it cordons the plan's nodes, and has a RebalancingTask make those
// of its moves that still stand. Each cordon carries the plan's digest, so a later run knows it for its own.
class ApplyTask final : public Task {
 public:
  // `policy` is the plan's own.
  ApplyTask(TaskContext context, SavedPlan saved, const Policy& policy, RebalancingOptions options);

  std::vector<WatchSpec> ExtraKinds() const override { return moves_.ExtraKinds(); }
  void Start(Instant now) override;
  void BeforeChange(const Change& change) override { moves_.BeforeChange(change); }
  void AfterPodChange(PodId pod) override { moves_.AfterPodChange(pod); }
  Instant Tick(Instant now) override;
  bool IsFinished() const override { return error_ || !stopped_.empty() || moves_.IsFinished(); }

  // Call it once the daemon has ended, for whatever reason. It lifts the plan's cordons from all nodes but those that
  // were emptied. It fails if the plan was never begun.
  [[nodiscard]] Result<AppliedPlan> Finish(Client& client) const;

 private:
  RebalancingOptions WithGivenPlan(RebalancingOptions options);
  void Cordon(const Node& node);
  bool AllAreCordoned() const;
  // Returns whether the wave that an earlier run left is over. If it is late, that stops this run.
  bool SettleEarlierWave(Duration waited);
  std::string WhyNotEmptied(NodeId node, const PassResult& pass) const;

  TaskContext context_;
  const SavedPlan saved_;
  const Policy policy_;
  const Time now_;
  const Duration wave_timeout_;
  std::optional<ResumedPlan> resumed_;
  std::optional<Error> error_;
  std::string stopped_;
  NameSet cordons_sent_;
  Instant cordoned_by_;
  std::optional<Instant> first_move_at_;
  bool has_logged_wait_ = false;
  bool earlier_wave_is_over_ = false;
  RebalancingTask moves_;  // Last, since its planner's thread reads the rest.
};

}  // namespace stowage
