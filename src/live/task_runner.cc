#include "live/task_runner.h"

#include <algorithm>

#include "kube/lease.h"
#include "kube/log.h"
#include "live/informers.h"

namespace stowage {

TaskRunner::TaskRunner(Writer& writer, Metrics& metrics)
    : writer_(writer), metrics_(metrics), events_(writer, metrics, HostName()) {}

Result<> TaskRunner::Configure(const SchedulerConfig& config, EngineOptions options) {
  options.make_recorder = [this](std::string_view name) { return events_.RecorderFor(name); };
  STOWAGE_ASSIGN(engine_, Engine::Make({}, config, options));
  return {};
}

std::vector<WatchSpec> TaskRunner::Kinds() const {
  std::vector<WatchSpec> kinds = {UnfinishedPods(), {.kind = &BuiltInKind("Node")}};
  for (const PluginRegistration& plugin : engine_->registry()) {
    for (const Watch& watch : plugin.inputs.watches)
      kinds.push_back({.kind = watch.kind,
                       .optional = watch.optional,
                       .reports_version = watch.reports_version,
                       .is_awaited = watch.is_awaited});
  }
  for (const auto& task : tasks_) std::ranges::move(task->ExtraKinds(), std::back_inserter(kinds));
  return kinds;
}

void TaskRunner::Apply(Change change) {
  Cluster& cluster = engine_->cluster();
  const auto listeners = std::span(tasks_).first(started_ ? tasks_.size() : 0);
  for (const auto& task : tasks_) started_ ? task->BeforeChange(change) : task->WhileLoading(change);
  if (change.removed) return cluster.Erase(change.object);
  Pod* pod = change.object.Edit<Pod>();
  if (!pod) return cluster.Apply(std::move(change.object));
  const PodId id = cluster.SetPod(std::move(*pod));
  for (const auto& task : listeners) task->AfterPodChange(id);
}

void TaskRunner::Start(Instant now) {
  Cluster& cluster = engine_->cluster();
  // A pod may have been listed before the node that it is nominated to.
  for (const PodId pod : cluster.AllPods()) {
    if (cluster.IsPending(pod)) cluster.Nominate(pod, cluster.nodes().Find(cluster.pod(pod).status.nominated_node));
  }
  started_ = true;
  for (const auto& task : tasks_) task->Start(now);
}

Instant TaskRunner::Turn(Instant now) {
  Instant next = Instant::max();
  for (const auto& task : tasks_) next = std::min(next, task->Tick(now));
  engine_->cluster().CollectGarbage();
  if (now >= next_warnings_) {
    next_warnings_ = now + std::chrono::seconds(10);
    for (const std::string& warning : engine_->TakeWarnings()) {
      Log(Severity::kWarning, "Working around a faulty object", {{"fault", warning}});
    }
  }
  return std::min(next, events_.Pump(now));
}

bool TaskRunner::HasWritesInDoubt() const { return std::ranges::any_of(tasks_, &Task::HasWritesInDoubt); }

bool TaskRunner::IsFinished() const { return started_ && std::ranges::all_of(tasks_, &Task::IsFinished); }

}  // namespace stowage
