#include "rebalance/move_check.h"

#include "rebalance/plan/disruption_limits.h"
#include "rebalance/plan/move_verifier.h"
#include "rebalance/strategies/goals.h"

namespace stowage {

MoveCheck::MoveCheck(Scheduler& scheduler, const Policy& policy, const PlanOptions& options)
    : pass_(scheduler, policy, options) {}

void MoveCheck::OnEviction(const Move& move) {
  constexpr size_t kLatest = 8;
  pass_.progress().Add(move, pass_.FindPod(move));
  latest_evicted_.push_back(move.pod);
  if (latest_evicted_.size() > kLatest) latest_evicted_.pop_front();
}

// The cluster shows every evicted pod that lingers, which is what a prompt replacement meets. For the time after they
// have gone, those from the same node and the latest few stand for them all, as they do in the planner.
std::vector<TerminatingPod> MoveCheck::TakeOffEvicted(Trial& trial, NodeId from) const {
  const Cluster& cluster = pass_.cluster();
  std::vector<PodId> pods(cluster.PodsOn(from).begin(), cluster.PodsOn(from).end());
  for (const std::string& key : latest_evicted_) {
    if (const std::optional<PodId> pod = cluster.FindPod(key)) pods.push_back(*pod);
  }
  std::vector<TerminatingPod> terminating;
  for (const PodId pod : pods) {
    if (pass_.progress().WasEvicted(pod) && cluster.NodeOf(pod))
      terminating.push_back(TerminatingPod::TakeOff(trial, pod));
  }
  return terminating;
}

Result<MoveCheck::Verdict> MoveCheck::Check(const Move& move) {
  const std::optional<PodId> pod = pass_.FindPod(move);
  const std::optional<NodeId> from = pod ? pass_.BoundNode(*pod) : std::nullopt;
  if (!from || pass_.cluster().pod(*pod).meta.terminating) return Verdict{.refusal = "it has gone already"};
  if (pass_.options().mode == PlanMode::kUnverified) return Verdict{};

  STOWAGE_TRY(pass_.Refresh());
  if (goals_.empty()) goals_ = MakeGoals(pass_);
  for (size_t i = 0; i < goals_.size(); ++i) goals_[i]->Reset(move.conditions.bounds->at(i));
  Trial trial(pass_.scheduler().cluster());
  return Judge(move, *pod, TakeOffEvicted(trial, *from));
}

MoveCheck::Verdict MoveCheck::Judge(const Move& move, PodId pod, std::span<const TerminatingPod> terminating) {
  Goal& goal = *goals_.at(move.conditions.strategy);
  goal.Recall(move.conditions);
  if (!pass_.IsCandidate(pod) || !pass_.nodes().Has(*pass_.BoundNode(pod)) ||
      (pass_.cluster().pod(pod).IsFinished() && !goal.Removes()) || !goal.EvictionReason(pod)) {
    return {.refusal = move.strategy + " no longer needs it to move"};
  }
  DisruptionLimits limits(pass_, DisruptionLimits::Scope::kOneMove);
  std::optional<std::string> why = limits.WhyProtected(goal.context().evictor, pod);
  if (!why) why = goal.WhyNotNow(pod, move.conditions);
  if (!why) why = limits.WhyCapped(pod);
  if (why) return {.refusal = std::move(*why)};
  why = limits.WhyHeldBack(pod);
  if (why) return {.refusal = std::move(*why), .may_pass = true};

  MoveVerifier verifier(pass_);
  for (const auto& each : goals_) verifier.AddGoal(*each);
  const std::optional<NodeId> planned = pass_.cluster().nodes().Find(move.to);
  NodeMask sources = pass_.progress().drained() | pass_.progress().upcoming();
  if (planned) sources.Remove(*planned);
  OrRefusal<std::optional<Landing>> landing = verifier.Verify({.goal = goal,
                                                               .pod = pod,
                                                               .terminating = terminating,
                                                               .planned = planned,
                                                               .other_sources = pass_.steers() ? &sources : nullptr});
  if (!landing) return {.refusal = std::move(landing.error())};
  if (!*landing) return {.awaits_node = verifier.awaits_node()};
  Landing& found = **landing;
  return {.node = found.node, .possible = std::move(found.possible), .replacement = std::move(found.replacement)};
}

}  // namespace stowage
