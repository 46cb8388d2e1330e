#include "live/scheduling/preemptor.h"

#include "kube/log.h"
#include "live/scheduling/requests.h"
#include "live/scheduling/scheduling_metrics.h"

namespace stowage {

void Preemptor::Start(PodId pod, const std::vector<PodId>& victims) {
  Cluster& cluster = context_.cluster;
  context_.metrics.Count(scheduling_metrics::kPreemptions);
  context_.metrics.Observe(scheduling_metrics::kVictims, {}, static_cast<double>(victims.size()));
  std::vector<PodId> awaited;
  for (const PodId id : victims) {
    if (cluster.pod(id).meta.terminating) continue;
    awaited.push_back(id);
    VictimPtr& victim = victims_[id];
    if (!victim) {
      victim = std::make_shared<Victim>(Victim{.id = id});
      Remove(victim, cluster.pod(pod));
    }
    victim->preemptors.push_back(pod);
  }
  if (awaited.empty()) return done_(pod, "");
  awaited_[pod] = std::move(awaited);
}

void Preemptor::Remove(const VictimPtr& victim, const Pod& preemptor) {
  Cluster& cluster = context_.cluster;
  const Pod& pod = cluster.pod(victim->id);
  const std::string node = cluster.nodes().NameOf(*cluster.NodeOf(victim->id));
  Log(Severity::kInfo, "Preempting", {{"victim", pod.meta.Key()}, {"pod", preemptor.meta.Key()}, {"node", node}});
  // The next preemptor must see the charge now. The disruption controller's next status replaces it.
  for (const BudgetId budget : cluster.budgets().ChargedFor(cluster.ClassOf(victim->id), pod.meta.name)) {
    cluster.ChargeBudget(budget, 1);
  }

  const auto note_failure = [this, weak = std::weak_ptr(victim), key = pod.meta.Key()](const Response& response) {
    const VictimPtr alive = weak.lock();
    if (!alive || response.ok() || response.SaysObjectIsMissing()) return;
    Settle(alive->id, fmt::format("preempting {}: {}", key, response.Describe()));
  };
  EventRecorder& recorder = *context_.scheduler.profiles().Find(preemptor.spec->scheduler_name)->recorder;
  const auto on_deleted = [&recorder, note_failure, pod, preemptor, node](const Response& response) {
    if (response.ok()) recorder.Preempted(pod, preemptor, node);
    note_failure(response);
  };
  const auto on_marked = [this, note_failure, on_deleted,
                          request = DeletePodRequest(pod.meta)](const Response& response) {
    if (response.ok()) context_.writer.Send(RequestPriority::kUrgent, request, on_deleted);
    note_failure(response);
  };
  context_.writer.Send(RequestPriority::kUrgent, MarkPreemptedRequest(pod.meta, preemptor.spec->scheduler_name),
                       on_marked);
}

void Preemptor::NoteLeaving(PodId victim) { Settle(victim, ""); }

void Preemptor::Settle(PodId victim, const std::string& error) {
  const auto found = victims_.find(victim);
  if (found == victims_.end()) return;
  const std::vector<PodId> preemptors = std::move(found->second->preemptors);
  victims_.erase(found);
  for (const PodId pod : preemptors) {
    std::vector<PodId>* awaited = FindOrNull(awaited_, pod);
    if (!awaited || std::erase(*awaited, victim) == 0 || (error.empty() && !awaited->empty())) continue;
    awaited_.erase(pod);
    done_(pod, error);
  }
}

}  // namespace stowage
