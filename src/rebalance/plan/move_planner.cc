#include "rebalance/plan/move_planner.h"

#include <utility>

namespace stowage {

void MovePlanner::SetBounds(std::vector<UtilizationBounds> bounds) {
  bounds_ = std::make_shared<const std::vector<UtilizationBounds>>(std::move(bounds));
}

bool MovePlanner::DeferToNextWave(PodId pod) {
  std::optional<std::string> why = limits_.WhyNotIn(plan_.wave(), pod);
  if (!why) return false;
  waits_for_[pod] = std::move(*why);
  return work_waits_ = true;
}

MovePlanner::Outcome MovePlanner::Propose(Goal& goal, PodId pod, std::string reason, DestinationFilter filter) {
  const auto keep = [&](std::string why, bool capped = false) {
    plan_.RecordKept(goal.context(), pod, std::move(why), capped);
    return Outcome::kKept;
  };
  if (std::optional<std::string> why = limits_.WhyImmovable(goal.context().evictor, pod)) return keep(std::move(*why));
  if (std::optional<std::string> why = limits_.WhyCapped(pod)) return keep(std::move(*why), true);
  if (DeferToNextWave(pod)) return Outcome::kWaits;
  const std::vector<TerminatingPod> terminating = TerminatingPodsFor(*pass_.BoundNode(pod));
  OrRefusal<std::optional<Landing>> landing = verifier_.Verify({goal, pod, terminating, std::move(filter)});
  if (!landing) return keep(std::move(landing.error()));

  Move& move = plan_.Add(goal.context(), pod, std::move(reason), *landing ? &**landing : nullptr);
  move.conditions.bounds = bounds_;
  move.awaits_node = verifier_.awaits_node();
  if (const std::string* why = FindOrNull(waits_for_, pod); why && move.wave > 1) move.waits_for = *why;
  return Outcome::kMoved;
}

// All of a wave's evictions may linger, but placing them all for each move would cost the square of its size. Those
// from the same node and the latest few decide nearly always, and MoveCheck sees every one that really lingers.
std::vector<TerminatingPod> MovePlanner::TerminatingPodsFor(NodeId from) const {
  constexpr size_t kLatest = 8;
  std::vector<TerminatingPod> pods;
  if (plan_.wave() == 1) pods.assign(plan_.already_terminating().begin(), plan_.already_terminating().end());
  const std::string& node = pass_.cluster().nodes().NameOf(from);
  const std::span<const PlannedMove> moves = plan_.moves();
  for (size_t back = 1; back <= moves.size(); ++back) {
    const PlannedMove& planned = moves[moves.size() - back];
    if (planned.move.wave != plan_.wave() || (back > kLatest && planned.move.from != node)) break;
    if (planned.terminating) pods.push_back(*planned.terminating);
  }
  return pods;
}

bool MovePlanner::EndWave() {
  plan_.EndWave();
  return std::exchange(work_waits_, false);
}

}  // namespace stowage
