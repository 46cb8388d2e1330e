#include "rehearsal/gang_stops.h"

#include <algorithm>

#include "rehearsal/rehearsal.h"

namespace stowage {

void GangStops::OnRunningChange(const Rehearsal& rehearsal, PodId pod, int32_t delta) {
  const Cluster& cluster = rehearsal.cluster();
  if (!MayNameGroup(cluster.ClassOf(pod))) return;
  if (const auto known = running_.find(cluster.index<Groups>().Of(cluster.ClassOf(pod))); known != running_.end())
    known->second.Add(pod, delta);
  if (delta > 0 || rehearsal.state(pod).stage == PodStage::kFinished) return;
  const std::optional<Gang> gang = GangOf(cluster, pod);
  if (!gang) return;
  const auto is_whole = [&](const GroupPtr& group) { return RunningIn(rehearsal, group).Missing() == 0; };
  if (static_cast<size_t>(std::ranges::count_if(gang->groups, is_whole)) >= gang->min_groups) return;
  if (!stopped_.insert(gang->Key()).second) return;
  for (const PodId member : gang->Members()) {
    // The stand-in for a terminating pod has no owner.
    const PodState& state = rehearsal.state(member);
    if (state.node || state.IsActive()) workloads_.insert(rehearsal.TopOf(state.owner));
  }
}

const Headcount& GangStops::RunningIn(const Rehearsal& rehearsal, const GroupPtr& group) {
  const auto [entry, is_new] = running_.try_emplace(group, rehearsal.cluster(), *group);
  if (is_new) {
    for (const PodId member : group->members) {
      if (rehearsal.state(member).stage == PodStage::kRunning) entry->second.Add(member);
    }
  }
  return entry->second;
}

}  // namespace stowage
