#include "live/scheduling/gangs/group_status_task.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "kube/log.h"

namespace stowage {

bool GroupStatusTask::IsForeign(const Group& group) const {
  return !group.members.empty() && std::ranges::none_of(group.members, [&](PodId pod) {
    return context_.scheduler.profiles().Handles(cluster_.ClassOf(pod).spec->scheduler_name);
  });
}

GroupProgress GroupStatusTask::ProgressOf(const Group& group) const {
  Headcount bound(cluster_, group);
  Headcount running = bound;
  Headcount existing = bound;
  GroupProgress progress{.succeeded = bound.succeeded()};
  for (const PodId member : group.members) {
    const Pod& pod = cluster_.pod(member);
    if (pod.IsFinished() || pod.meta.terminating || pod.meta.IsManifest()) continue;
    if (pod.spec->gates.empty()) existing.Add(member);
    if (!pod.node_name.empty()) {
      bound.Add(member);
      if (pod.status.phase == Phase::kRunning) running.Add(member);
      continue;
    }
    ++progress.pending;
    // An error on one member says more than the wait of the others.
    if (pod.spec->gates.empty() && !progress.refusal_is_error && !pod.status.unscheduled_message.empty()) {
      progress.refusal = pod.status.unscheduled_message;
      progress.refusal_is_error = pod.status.has_scheduler_error;
    }
  }
  progress.bound = bound.total() - progress.succeeded;
  progress.running = running.total() - progress.succeeded;
  progress.has_minimum = bound.Missing() == 0;
  progress.runs_minimum = running.Missing() == 0;
  progress.lacks_members = existing.Missing() > 0;
  progress.has_room = progress.bound > 0 || !LackOfMinResources(cluster_, group);
  if (!group.rules.fault.empty()) {
    progress.has_room = false;
    progress.refusal = *group.WhyUnusable();
  }
  return progress;
}

Instant GroupStatusTask::Tick(Instant now) {
  constexpr Duration kPeriod = std::chrono::milliseconds(500);
  now_ = now;
  if (!is_stale_ || cluster_.objects().All<PodGroup>().empty()) return Instant::max();
  if (now < next_pass_) return next_pass_;
  const Instant started = Clock::now();
  is_stale_ = false;

  std::vector<std::pair<const PodGroup*, GroupPtr>> own;
  std::set<const Dialect*> shared;  // With another scheduler, whose queues a group with no pods may be waiting in.
  for (const auto& [key, object] : cluster_.objects().All<PodGroup>()) {
    if (!object.dialect->status) continue;
    GroupPtr group = cluster_.index<Groups>().Named(*object.dialect, object.meta.ns, object.meta.name);
    if (IsForeign(*group)) {
      shared.insert(object.dialect);
    } else {
      own.emplace_back(&object, std::move(group));
    }
  }
  for (const auto& [object, group] : own) {
    const Dialect* dialect = object->dialect;
    if (object->meta.terminating || (group->members.empty() && shared.contains(dialect))) continue;
    const KindInfo& kind = *served_.try_emplace(dialect, dialect->kind).first->second;
    std::optional<StatusPatch> patch = dialect->status(*object, ProgressOf(*group), kind);
    if (!patch) continue;
    if (now >= refused_until_[dialect] && context_.writer.HasRoom(RequestPriority::kStatus)) {
      Write(*object, kind, std::move(*patch));
    } else {
      is_stale_ = true;
    }
  }
  // However many groups there are, this takes at most a tenth of the time.
  next_pass_ = now + std::max(kPeriod, 10 * (Clock::now() - started));
  return is_stale_ ? next_pass_ : Instant::max();
}

void GroupStatusTask::Write(const PodGroup& object, const KindInfo& kind, StatusPatch patch) {
  if (!in_flight_.insert(object.StoreKey()).second) return;
  Request request{"PATCH", ObjectPath(kind, object.meta) + (patch.is_subresource ? "/status" : ""),
                  std::move(patch.json), patch.merges_conditions ? kStrategicMergePatch : kMergePatch};
  context_.writer.Send(RequestPriority::kStatus, std::move(request),
                       [this, &kind, dialect = object.dialect, key = object.StoreKey()](const Response& response) {
                         in_flight_.erase(key);
                         is_stale_ = true;
                         if (!response.ok()) OnFailure(*dialect, kind, response);
                       });
}

void GroupStatusTask::OnFailure(const Dialect& dialect, const KindInfo& kind, const Response& response) {
  if (response.status == Response::kConflict || response.SaysObjectIsMissing()) return;
  if (response.status == Response::kNotFound) {
    served_[&dialect] = kind.older ? kind.older : dialect.kind;
    if (kind.older) return;
  }
  if (std::exchange(refused_until_[&dialect], now_ + std::chrono::seconds(5)) > now_) return;
  Log(Severity::kWarning, "Cannot write a group's status",
      {{"kind", kind.api_version}, {"error", response.Describe()}});
}

}  // namespace stowage
