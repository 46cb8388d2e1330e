#pragma once

#include <string>

#include "live/extenders/extenders.h"
#include "live/scheduling/binder.h"
#include "live/scheduling/gangs/gang_coordinator.h"
#include "live/scheduling/pod_queue.h"
#include "live/scheduling/preemptor.h"
#include "live/scheduling/status_reporter.h"
#include "live/task.h"

namespace stowage {

// The live scheduler: queues the pending pods of our profiles, decides, and has each decision carried out.
// It decides only while the writer has room, so a pod of high priority never waits behind a long line of binds.
// A pod that another task has nominated tries that node first. Add that task before this one.
class SchedulingTask final : public Task, private Binder::Listener, private GangCoordinator::Host {
 public:
  SchedulingTask(TaskContext context, const SchedulerConfig& config, ExtenderClients extenders = {},
                 Duration gang_reserve_after = kDefaultGangReserveAfter);

  std::vector<WatchSpec> ExtraKinds() const override;
  void WhileLoading(const Change& change) override { Note(change); }
  void Start(Instant now) override;
  void BeforeChange(const Change& change) override;
  void AfterPodChange(PodId pod) override;
  Instant Tick(Instant now) override;
  bool HasWritesInDoubt() const override { return binder_.HasBindsInDoubt(); }

 private:
  using State = PodQueue::State;

  // A pod as it was before the update that is being applied.
  struct Former {
    uint64_t class_serial = 0;
    std::optional<NodeId> node;
    std::optional<NodeId> nomination;
  };
  struct Failure {
    std::string message;
    EventMask events = 0;
    bool names_pod = false;
    bool is_error = false;
    std::string preemption;  // What follows the message.

    std::string Text() const { return preemption.empty() ? message : message + " " + preemption; }
  };

  void Note(const Change& change);
  void Enqueue(PodId pod) override;
  void Forget(PodId pod);
  void Wake(EventMask events) override;

  void Attempt(PodId pod);
  void Assume(PodId pod, Decision decision);
  void OnExtendersDone(PodId pod, Extenders::Outcome outcome);
  void Preempt(PodId pod, const Decision& decision, const Failure& failure);
  Failure Explain(PodId pod, const Extenders::Outcome& outcome);
  // For a pod that does not fit: whether it has been left to wait for something to be deallocated.
  bool AwaitDeallocation(PodId pod, std::string& remark);
  void AddUnschedulable(PodId pod, const Failure& failure);
  void Renominate(PodId pod, std::optional<NodeId> node) override;
  void DisplaceNominees(NodeId node, int32_t priority) override;
  void Deallocate(PodId pod) override;
  void StartHeldBinding(PodId pod) override { StartBinding(pod, true); }
  void StartBinding(PodId pod, bool is_held);

  void OnBound(PodId pod, std::string_view node) override;
  void OnBindFailed(PodId pod, std::string_view node, const std::string& message) override;
  void OnPreempted(PodId pod, const std::string& error);
  void RetryAfterError(PodId pod, const std::string& message);

  void ReportFailure(PodId pod, StatusReporter::Reason reason, const std::string& message);
  void CountAttempt(PodId pod, std::string_view result) override;
  void PublishSizes();

  TaskContext context_;
  Cluster& cluster_;
  Scheduler& scheduler_;
  const ClusterEvents events_;
  PodQueue queue_;
  Extenders extenders_;
  Binder binder_;
  Preemptor preemptor_;
  StatusReporter statuses_;
  GangCoordinator gangs_;

  Former former_;
  FlatMap<uint64_t, Failure> failures_;  // By class, since the last wake: replicas need not each find out.
  std::vector<PodId> nominees_;    // After the last tick. The rebalancer may end or hand over a hold between ticks.
  EventMask since_last_tick_ = 0;  // Of nodes and watched objects.
  std::vector<std::string> woken_owners_;  // Pods, by key, since the last tick.
  bool recheck_binds_ = false;
  Instant now_;
  Instant next_second_;
};

}  // namespace stowage
