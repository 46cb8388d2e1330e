#pragma once

#include <string>
#include <vector>

#include "rebalance/plan/move_verifier.h"
#include "rebalance/plan/plan_builder.h"

namespace stowage {

// Takes the strategies' proposals through the limits and the verifier into the plan. The moves that pass are made on
// the cluster, so that each is judged on what the earlier ones leave.
class MovePlanner {
 public:
  enum class Outcome { kMoved, kKept, kWaits };

  explicit MovePlanner(Pass& pass)
      : pass_(pass), limits_(pass, DisruptionLimits::Scope::kWaves), plan_(pass, limits_), verifier_(pass) {}

  DisruptionLimits& limits() { return limits_; }
  PlanBuilder& plan() { return plan_; }
  MoveVerifier& verifier() { return verifier_; }

  // A round is one look at the cluster by each strategy, and as many waves as their moves need.
  bool is_first_round() const { return rounds_ == 1; }
  // `bounds` are those of every goal, and are stored with the round's moves.
  void SetBounds(std::vector<UtilizationBounds> bounds);
  const std::shared_ptr<const std::vector<UtilizationBounds>>& bounds() const { return bounds_; }
  void StartRound() { ++rounds_; }

  // Whether the pod must wait for a later wave. If so, there will be one.
  bool DeferToNextWave(PodId pod);
  // Notes that `pod` has waited for the same reason as `deferred`.
  void NoteWaitedBehind(PodId pod, PodId deferred) {
    waits_for_.insert_or_assign(pod, std::string(waits_for_.at(deferred)));
  }
  Outcome Propose(Goal& goal, PodId pod, std::string reason, DestinationFilter filter = {});
  // Returns whether any work waits for the next wave.
  bool EndWave();

 private:
  std::vector<TerminatingPod> TerminatingPodsFor(NodeId from) const;

  Pass& pass_;
  DisruptionLimits limits_;
  PlanBuilder plan_;
  MoveVerifier verifier_;
  int rounds_ = 0;
  std::shared_ptr<const std::vector<UtilizationBounds>> bounds_;
  FlatMap<PodId, std::string> waits_for_;
  bool work_waits_ = false;
};

}  // namespace stowage
