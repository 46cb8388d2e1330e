#pragma once

#include <optional>
#include <string>

#include "kube/http.h"
#include "live/rebalancing/replacements.h"
#include "live/rebalancing/room_holds.h"
#include "rebalance/plan/pass_result.h"

namespace stowage {

// The decisions of one pass on a live cluster, with no I/O and no clock of its own.
//
// Moves are made one at a time, each judged again just before, and each given a moment to land before the next, so
// that the next is judged on facts. A wave ends when its replacements are ready. A miss ends the plan, and whenever
// things went otherwise than planned, it asks for another.
class PlanExecutor {
 public:
  // Hears of a move when it is evicted, skipped or refused, and again when its replacement lands.
  using Listener = std::function<void(const MoveResult&)>;

  // `policy` must outlive it. `started` is the instant of `options.now`. `wave_timeout` is how long a wave waits for
  // its replacements.
  PlanExecutor(Scheduler& scheduler, const Policy& policy, PlanOptions options, Plan plan, Instant started,
               Duration wave_timeout, Listener listener);
  PlanExecutor(const PlanExecutor&) = delete;
  // Gives up all holds.
  ~PlanExecutor() { replacements_.Clear(); }

  // It then never asks for another plan, and so evicts no pod that this one does not name.
  void KeepToPlan() { keeps_to_plan_ = true; }

  // The move whose eviction is to be sent now, if any. OnReply must follow it.
  // It checks one move at most, so that the engine is never held for long.
  const Move* Advance(Instant now);
  // Whether Advance has more to do at once.
  bool has_more() const { return has_more_; }
  // Whether it waits for a new plan, made with options(). OnPlan ends that.
  bool needs_plan() const { return needs_plan_; }
  const PlanOptions& options() const { return options_; }
  // Takes the answers that a new plan was made with.
  void TakePrometheusSamples(PlanOptions planned_with);
  void OnPlan(Result<Plan> plan);
  void OnReply(const Response& reply, Instant now);
  void OnPodChange(PodId pod, bool is_new);
  void OnPodRemoval(PodId pod) { replacements_.OnPodRemoval(pod); }
  void OnNodeRemoval(NodeId node) { check_.OnNodeRemoval(node); }

  bool done() const { return done_; }
  const PassResult& result() const { return result_; }
  PassResult TakeResult() { return std::move(result_); }
  // The workloads whose replacements missed or did not become ready, or whose eviction got no reply.
  const NameSet& troubled() const { return troubled_; }

 private:
  bool AwaitsLanding(Instant now) const;
  bool WaveIsOver() const;
  // Returns whether the next wave may start.
  bool SettleWave(Instant now);
  void StartPlan(Plan plan);
  void HoldRoom();
  void EndPlan();
  // Returns whether to send its eviction.
  bool CheckNextMove(Instant now);
  // Returns whether it is worth trying the current move again shortly.
  bool IsPatient(Instant now);
  void OnRefusal(const Response& reply);
  void GiveUp(MoveResult::Outcome outcome, std::string reason);
  void FinishMove();
  void Stop(std::string why, std::optional<Error> error = std::nullopt);

  Scheduler& scheduler_;
  PlanOptions options_;
  Instant started_;
  Time started_at_;
  Duration wave_timeout_;
  Listener listener_;
  MoveCheck check_;
  Replacements replacements_;
  RoomHolds room_holds_;
  PassResult result_;
  NameSet troubled_;

  std::vector<Move> moves_;
  size_t next_ = 0;
  int32_t wave_ = 1;
  int32_t waves_before_ = 0;  // In earlier plans.
  int plans_ = 1;
  size_t made_before_plan_ = 0;
  bool keeps_to_plan_ = false;
  bool diverged_ = false;
  bool missed_ = false;
  bool awaits_reply_ = false;
  bool needs_plan_ = false;
  bool has_more_ = false;
  bool done_ = false;
  bool refused_ = false;  // An eviction of this plan was, so another pod may have to go in its place.
  // Failures are the replies that may say nothing about the pod: neither a denial nor a budget's refusal.
  int failures_in_a_row_ = 0;
  std::string last_failure_;
  FlatMap<std::string, int> failures_by_workload_;
  Instant last_eviction_;
  Instant retry_at_;
  std::optional<Instant> patient_until_;
};

}  // namespace stowage
