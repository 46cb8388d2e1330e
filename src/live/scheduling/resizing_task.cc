#include "live/scheduling/resizing_task.h"

#include "kube/log.h"
#include "schedule/resize_preemption.h"

namespace stowage {

ResizingTask::ResizingTask(TaskContext context)
    : context_(context), preemptor_(context, std::bind_front(&ResizingTask::OnPreempted, this)) {}

void ResizingTask::Start(Instant /*now*/) {
  for (const PodId pod : context_.cluster.AllPods()) AfterPodChange(pod);
}

void ResizingTask::BeforeChange(const Change& change) {
  if (!change.removed || !change.object.Is<Pod>()) return;
  if (const std::optional<PodId> pod = context_.cluster.FindPod(change.object.meta().Key())) {
    Forget(*pod);
    preemptor_.NoteLeaving(*pod);
  }
}

void ResizingTask::AfterPodChange(PodId id) {
  const Pod& pod = context_.cluster.pod(id);
  if (pod.meta.terminating || pod.IsFinished()) preemptor_.NoteLeaving(id);
  if (!pod.status.resize_deferred || pod.node_name.empty()) return Forget(id);
  deferred_.try_emplace(id);
}

void ResizingTask::Forget(PodId pod) {
  deferred_.erase(pod);
  preemptor_.Forget(pod);
}

void ResizingTask::OnPreempted(PodId pod, const std::string& error) {
  deferred_.at(pod) = now_ + std::chrono::seconds(error.empty() ? 0 : 10);
  if (error.empty()) return;
  Log(Severity::kWarning, "Cannot make room for a resize; trying again",
      {{"pod", context_.cluster.pod(pod).meta.Key()}, {"error", error}});
}

Instant ResizingTask::Tick(Instant now) {
  now_ = now;
  if (now < next_look_) return next_look_;
  // Victims are not yet seen to leave while they are being deleted, so a node has one preemption at a time.
  FlatSet<std::string_view> busy;
  for (const auto& [pod, due] : deferred_) {
    if (due == Instant::max()) busy.insert(context_.cluster.pod(pod).node_name);
  }
  for (auto& [pod, due] : deferred_) {
    if (due > now || busy.contains(context_.cluster.pod(pod).node_name)) continue;
    const std::vector<PodId> victims = VictimsForResize(context_.scheduler, pod);
    if (victims.empty()) continue;
    due = Instant::max();
    busy.insert(context_.cluster.pod(pod).node_name);
    preemptor_.Start(pod, victims);
  }
  return next_look_ = now + std::chrono::seconds(1);
}

}  // namespace stowage
