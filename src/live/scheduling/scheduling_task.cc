#include "live/scheduling/scheduling_task.h"

#include <algorithm>

#include "kube/log.h"
#include "live/scheduling/cluster_events.h"
#include "live/scheduling/patch_sequence.h"
#include "live/scheduling/scheduling_metrics.h"
#include "plugins/gangs/gang_scheduling.h"
#include "schedule/batch.h"
#include "schedule/preemption_message.h"

namespace stowage {

SchedulingTask::SchedulingTask(TaskContext context, const SchedulerConfig& config, ExtenderClients extenders,
                               Duration gang_reserve_after)
    : context_(context),
      cluster_(context.cluster),
      scheduler_(context.scheduler),
      events_(context.engine.registry()),
      queue_(config.initial_backoff, config.max_backoff, config.longest_unschedulable),
      extenders_(context, std::move(extenders), std::bind_front(&SchedulingTask::OnExtendersDone, this)),
      binder_(cluster_, context.writer, *this),
      preemptor_(context, std::bind_front(&SchedulingTask::OnPreempted, this)),
      statuses_(cluster_, context.writer),
      gangs_(*this, {scheduler_, queue_, binder_, preemptor_, statuses_}, gang_reserve_after) {}

std::vector<WatchSpec> SchedulingTask::ExtraKinds() const {
  std::vector<WatchSpec> kinds = extenders_.Kinds();
  kinds.push_back(gangs_.SucceededPods());
  return kinds;
}

void SchedulingTask::Start(Instant now) {
  now_ = now;
  for (const Profile& profile : scheduler_.profiles().all()) {
    // A rate over a counter misses its first rise unless it has been seen at zero.
    for (const std::string_view result : {"scheduled", "unschedulable", "error"}) {
      context_.metrics.Count(scheduling_metrics::kAttempts, {{"profile", profile.name}, {"result", result}}, 0);
    }
  }
  context_.metrics.Count(scheduling_metrics::kPreemptions, {}, 0);
  context_.metrics.Declare(scheduling_metrics::kVictims);
  for (const auto& [queue, event] : {std::pair("active", "UnschedulablePodAdd"),
                                     {"gated", "UnschedulablePodAdd"},
                                     {"backoff", "ScheduleAttemptFailure"},
                                     {"unschedulable", "ScheduleAttemptFailure"}})
    context_.metrics.Count(scheduling_metrics::kIncoming, {{"event", event}, {"queue", queue}}, 0);
  for (const PodId pod : PendingInQueueOrder(scheduler_)) {
    if (!cluster_.pod(pod).meta.IsManifest()) Enqueue(pod);  // Another task's stand-in is no pod to bind.
  }
}

void SchedulingTask::Note(const Change& change) {
  extenders_.Note(change);
  gangs_.Note(change);
}

void SchedulingTask::BeforeChange(const Change& change) {
  Note(change);
  const auto* pod = change.object.As<Pod>();
  if (!pod) {
    const EventMask events = events_.Of(change, cluster_);
    since_last_tick_ |= events;
    if ((events & events_.AwaitedBy(GangScheduling::kName)) != 0) gangs_.OnGroupChange();
    recheck_binds_ |= events != 0 || !change.object.Is<Node>();
    if (std::optional<std::string> owner = events_.OwnerWokenBy(change)) woken_owners_.push_back(std::move(*owner));
    // An extender may read any part of a node, and many keep their books in its annotations.
    if (change.object.Is<Node>()) {
      extenders_.NoteWake();
      queue_.Wake(ClusterEvents::kForExtenders);
    }
    return Wake(events);
  }
  const std::optional<PodId> id = cluster_.FindPod(pod->meta.Key());
  former_ = id ? Former{cluster_.ClassOf(*id).serial, cluster_.NodeOf(*id), cluster_.NominationOf(*id)} : Former{};
  if (!id || !change.removed) return;
  if (former_.node || former_.nomination) Wake(ClusterEvents::kPodRemoved);
  recheck_binds_ |= binder_.Has(*id);  // Another pod may have been waiting for its turn to write.
  Forget(*id);
  preemptor_.NoteLeaving(*id);
}

void SchedulingTask::AfterPodChange(PodId id) {
  const Pod& pod = cluster_.pod(id);
  const bool reclassed = cluster_.ClassOf(id).serial != former_.class_serial;
  if (reclassed || cluster_.NodeOf(id) != former_.node) {
    Wake((former_.node ? ClusterEvents::kPodRemoved : 0) | (cluster_.NodeOf(id) ? ClusterEvents::kPodAdded : 0));
  }
  if (pod.meta.terminating || pod.IsFinished()) preemptor_.NoteLeaving(id);
  if (!pod.node_name.empty()) binder_.Confirm(id);
  if (!pod.node_name.empty() || pod.IsFinished()) return Forget(id);

  // Once we have judged a pod, its nomination is ours to say, and its status may be behind.
  if (statuses_.Has(id) && !pod.status.nominated_node.empty() && cluster_.NominationOf(id) != former_.nomination) {
    cluster_.Nominate(id, former_.nomination);
    statuses_.Refresh(id);
  }
  if (reclassed && queue_.StateOf(id) != State::kInFlight) Enqueue(id);
}

void SchedulingTask::Enqueue(PodId pod) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  const Profile* profile = scheduler_.profiles().Find(pod_class.spec->scheduler_name);
  if (!profile) return;
  if (pod_class.terminating) {
    Renominate(pod, std::nullopt);
    return Forget(pod);
  }
  const std::optional<std::string> obstacle = scheduler_.WhySkipped(pod_class, true);
  for (const EnabledPlugin<PreEnqueuePlugin>& enabled : profile->framework->plugins().pre_enqueues) {
    if (!obstacle && enabled.plugin->AwaitsObjects(pod_class)) return queue_.Gate(pod, events_.AwaitedBy(enabled.name));
  }
  if (gangs_.Enqueue(pod, now_)) return;
  const QueueAge age{cluster_.pod(pod).meta.created.value_or(Time::max())};
  if (!obstacle) return queue_.Activate(pod, scheduler_.profiles().queue_sort().SortKey(pod_class), now_, age);
  const std::optional<Rejection> gate = profile->framework->PreEnqueue(pod_class);
  queue_.Gate(pod, gate ? events_.AwaitedBy(gate->plugin) : 0);
  // The API server itself explains a scheduling gate.
  if (!gate) {
    ReportFailure(pod, StatusReporter::Reason::kSchedulerError, "the pod cannot be scheduled: " + *obstacle);
  }
}

void SchedulingTask::Forget(PodId pod) {
  queue_.Remove(pod);
  extenders_.Forget(pod);
  binder_.Forget(pod);
  preemptor_.Forget(pod);
  statuses_.Forget(pod);
}

void SchedulingTask::Wake(EventMask events) {
  if (events == 0) return;
  if (!failures_.empty()) failures_ = {};
  extenders_.NoteWake();
  queue_.Wake(events);
}

Instant SchedulingTask::Tick(Instant now) {
  // Long enough to be cheap, and short enough that replies and changes are never far behind.
  constexpr int kAttemptsPerTick = 256;
  now_ = now;
  if (std::exchange(recheck_binds_, false)) binder_.Recheck();
  for (const PodId pod : queue_.GatedOn(std::exchange(since_last_tick_, 0))) Enqueue(pod);
  for (const std::string& key : std::exchange(woken_owners_, {})) {
    if (const std::optional<PodId> pod = cluster_.FindPod(key); pod && queue_.StateOf(*pod) == State::kGated)
      Enqueue(*pod);
  }
  if (!nominees_.empty() && !std::ranges::equal(cluster_.nominees(), nominees_)) Wake(ClusterEvents::kPodRemoved);
  const Instant next_retry = binder_.Tick(now);
  const Instant next_review = gangs_.BeforeAttempts(now);
  queue_.Advance(now);
  const auto may_attempt = [&] { return queue_.Count(State::kActive) > 0 && binder_.HasRoom(); };
  for (int i = 0; i < kAttemptsPerTick && may_attempt(); ++i) {
    const PodId pod = queue_.Pop(now);
    if (!gangs_.Attempt(pod, now)) Attempt(pod);
  }
  if (gangs_.AfterAttempts()) failures_ = {};
  const bool extenders_have_more = extenders_.Tick(binder_.HasRoom());
  nominees_.assign(cluster_.nominees().begin(), cluster_.nominees().end());

  if (now >= next_second_) {
    next_second_ = now + std::chrono::seconds(1);
    failures_ = {};
    PublishSizes();
  }
  const Instant next = std::min({next_retry, next_review, queue_.Advance(now), statuses_.Pump(now), next_second_});
  return may_attempt() || extenders_have_more ? now : next;
}

void SchedulingTask::Attempt(PodId pod) {
  if (gangs_.OpenRoomTo(pod)) failures_ = {};
  const uint64_t class_serial = cluster_.ClassOf(pod).serial;
  const bool is_nominee = cluster_.NominationOf(pod).has_value();
  std::string remark;
  const auto give_up = [&](Failure failure) {
    if (!remark.empty()) failure.message += remark + (failure.preemption.empty() ? "" : ",");
    AddUnschedulable(pod, failure);
  };
  if (const Failure* known = is_nominee ? nullptr : FindOrNull(failures_, class_serial); known && !known->names_pod)
    return AwaitDeallocation(pod, remark) ? void() : give_up(*known);
  if (extenders_.Take(pod)) return;

  const Instant started = Clock::now();
  Decision decision = scheduler_.Decide(pod);
  context_.metrics.Observe(scheduling_metrics::kDecisionSeconds, {}, Seconds(Clock::now() - started));
  if (decision.kind != Decision::Kind::kFits && AwaitDeallocation(pod, remark)) return;
  switch (decision.kind) {
    case Decision::Kind::kFits: return Assume(pod, std::move(decision));
    case Decision::Kind::kPreempts: return Preempt(pod, decision, Explain(pod, {.decision = decision}));
    case Decision::Kind::kAwaitsVictims: return AddUnschedulable(pod, Explain(pod, {.decision = decision}));
    case Decision::Kind::kDoesNotFit:
      Renominate(pod, std::nullopt);
      return give_up(failures_[class_serial] = Explain(pod, {}));
  }
}

void SchedulingTask::OnExtendersDone(PodId pod, Extenders::Outcome outcome) {
  using Kind = Extenders::Outcome::Kind;
  if (outcome.kind == Kind::kOutdated) return Enqueue(pod);
  if (outcome.kind == Kind::kFailed) return RetryAfterError(pod, outcome.error);
  if (outcome.decision.kind == Decision::Kind::kFits) return Assume(pod, std::move(outcome.decision));
  std::string remark;
  if (outcome.refusals.empty() && AwaitDeallocation(pod, remark)) return;
  if (outcome.decision.kind == Decision::Kind::kDoesNotFit) Renominate(pod, std::nullopt);
  Failure failure = Explain(pod, outcome);
  if (outcome.decision.kind == Decision::Kind::kPreempts) return Preempt(pod, outcome.decision, failure);
  // Nobody knows what an extender waits for.
  if (!outcome.refusals.empty() || outcome.kind == Kind::kPreemptionFailed) failure.events = ClusterEvents::kAny;
  AddUnschedulable(pod, failure);
  if (outcome.missed_changes || outcome.kind == Kind::kPreemptionFailed) queue_.Wake(ClusterEvents::kForExtenders);
}

void SchedulingTask::Assume(PodId pod, Decision decision) {
  if (cluster_.NominationOf(pod) != decision.node) Renominate(pod, std::nullopt);
  cluster_.Nominate(pod, std::nullopt);
  cluster_.Place(pod, decision.node, std::move(decision.allocation));
  StartBinding(pod, false);
}

void SchedulingTask::StartBinding(PodId pod, bool is_held) {
  statuses_.Forget(pod);
  binder_.Start(pod, scheduler_.ProfileOf(pod).framework->PreBind(pod), now_, extenders_.BinderOf(pod), is_held);
  Wake(ClusterEvents::kPodAdded);
}

void SchedulingTask::DisplaceNominees(NodeId node, int32_t priority) {
  const std::span<const NominatedPods::Nominee> waiting = cluster_.nominated().On(node);
  for (const auto& [other, other_class] : std::vector(waiting.begin(), waiting.end())) {
    if (!statuses_.Has(other)) continue;
    if (other_class->priority >= priority) continue;
    Renominate(other, std::nullopt);  // The room that it waits for may now go to the preemptor.
    statuses_.Refresh(other);
  }
}

void SchedulingTask::Preempt(PodId pod, const Decision& decision, const Failure& failure) {
  DisplaceNominees(decision.node, cluster_.ClassOf(pod).priority);
  Renominate(pod, decision.node);
  CountAttempt(pod, "unschedulable");
  ReportFailure(pod, StatusReporter::Reason::kUnschedulable, failure.Text());
  std::vector<PodId> victims;
  for (const PodId victim : decision.victims) {
    if (!cluster_.features().requeues_waiting_victims || !binder_.Interrupt(victim, "preempted")) {
      victims.push_back(victim);
      continue;
    }
    scheduler_.ProfileOf(pod).recorder->Preempted(cluster_.pod(victim), cluster_.pod(pod),
                                                  cluster_.nodes().NameOf(decision.node));
  }
  preemptor_.Start(pod, victims);
}

SchedulingTask::Failure SchedulingTask::Explain(PodId pod, const Extenders::Outcome& outcome) {
  Diagnosis diagnosis = scheduler_.Diagnose(pod);
  const EventMask events = events_.AwaitedBy(diagnosis, *scheduler_.ProfileOf(pod).framework, cluster_);
  extenders_.Explain(outcome.refusals, diagnosis);
  const std::string more = outcome.error.empty() ? PreemptionMessage(scheduler_, pod, outcome.decision, diagnosis)
                                                 : "preemption: " + outcome.error;
  return {diagnosis.Message(), events, diagnosis.names_pod, diagnosis.is_error, more};
}

bool SchedulingTask::AwaitDeallocation(PodId pod, std::string& remark) {
  Framework& framework = *scheduler_.ProfileOf(pod).framework;
  const std::optional<NodeId> nomination = cluster_.NominationOf(pod);
  for (const EnabledPlugin<DeallocatePlugin>& enabled : framework.plugins().deallocators) {
    const bool awaits = nomination && enabled.plugin->AwaitsRelease(cluster_.ClassOf(pod), *nomination);
    std::optional<Deallocation> found = awaits ? std::nullopt : enabled.plugin->Deallocate(pod, framework);
    if (found) remark += " " + found->message;
    if (!awaits && (!found || found->patches.empty())) continue;
    const EventMask own = events_.AwaitedBy(enabled.name);
    const Failure failure = Explain(pod, {});
    AddUnschedulable(pod, {failure.message + remark, failure.events | own});
    if (found) SendInOrder(context_.writer, std::move(found->patches), [this, own] { Wake(own); });
    return true;
  }
  return false;
}

void SchedulingTask::Deallocate(PodId pod) {
  Framework& framework = *scheduler_.ProfileOf(pod).framework;
  for (const EnabledPlugin<DeallocatePlugin>& enabled : framework.plugins().deallocators) {
    if (std::optional<Deallocation> found = enabled.plugin->Deallocate(pod, framework))
      SendInOrder(context_.writer, std::move(found->patches));
  }
}

void SchedulingTask::AddUnschedulable(PodId pod, const Failure& failure) {
  if (failure.is_error) return RetryAfterError(pod, failure.message);
  CountAttempt(pod, "unschedulable");
  ReportFailure(pod, StatusReporter::Reason::kUnschedulable, failure.Text());
  queue_.AddUnschedulable(pod, failure.events,
                          cluster_.NominationOf(pod).has_value());  // Room that is held should not stand idle.
}

void SchedulingTask::Renominate(PodId pod, std::optional<NodeId> node) {
  const std::optional<NodeId> old = cluster_.NominationOf(pod);
  if (old && old != node) Wake(ClusterEvents::kPodRemoved);
  cluster_.Nominate(pod, node);
}

void SchedulingTask::OnBound(PodId pod, std::string_view node) {
  constexpr int32_t kMostAttemptLabels = 15;
  const PodQueue::Attempts& attempts = queue_.AttemptsOf(pod);
  const std::string label = attempts.count < kMostAttemptLabels ? std::to_string(attempts.count) : "15+";
  CountAttempt(pod, "scheduled");
  context_.metrics.Observe(scheduling_metrics::kPodAttempts, {}, attempts.count);
  context_.metrics.Observe(scheduling_metrics::kPodSeconds, {{"attempts", label}},
                           Seconds(Clock::now() - attempts.first_active));
  scheduler_.ProfileOf(pod).recorder->Scheduled(cluster_.pod(pod), std::string(node));
  Log(Severity::kDetail, "Bound", {{"pod", cluster_.pod(pod).meta.Key()}, {"node", node}});
}

void SchedulingTask::OnBindFailed(PodId pod, std::string_view node, const std::string& message) {
  gangs_.OnBindFailed(pod, node);
  recheck_binds_ = true;
  Wake(ClusterEvents::kPodRemoved);
  RetryAfterError(pod, message);
}

void SchedulingTask::OnPreempted(PodId pod, const std::string& error) {
  if (error.empty()) return Enqueue(pod);
  Renominate(pod, std::nullopt);
  RetryAfterError(pod, error);
}

void SchedulingTask::RetryAfterError(PodId pod, const std::string& message) {
  if (cluster_.pod(pod).meta.terminating) return Enqueue(pod);
  Log(Severity::kWarning, "Scheduling failed; trying again",
      {{"pod", cluster_.pod(pod).meta.Key()}, {"error", message}});
  CountAttempt(pod, "error");
  ReportFailure(pod, StatusReporter::Reason::kSchedulerError, message);
  queue_.BackOff(pod, now_);
}

void SchedulingTask::ReportFailure(PodId pod, StatusReporter::Reason reason, const std::string& message) {
  scheduler_.ProfileOf(pod).recorder->FailedScheduling(cluster_.pod(pod), message);
  statuses_.Report(pod, reason, message);
}

void SchedulingTask::CountAttempt(PodId pod, std::string_view result) {
  const Metrics::Tags tags = {{"profile", scheduler_.ProfileOf(pod).name}, {"result", result}};
  context_.metrics.Count(scheduling_metrics::kAttempts, tags);
  context_.metrics.Observe(scheduling_metrics::kAttemptSeconds, tags,
                           Seconds(Clock::now() - queue_.AttemptsOf(pod).last_attempt));
}

void SchedulingTask::PublishSizes() {
  constexpr std::pair<State, std::string_view> kQueues[] = {{State::kActive, "active"},
                                                            {State::kBackoff, "backoff"},
                                                            {State::kUnschedulable, "unschedulable"},
                                                            {State::kGated, "gated"}};
  Metrics& metrics = context_.metrics;
  const PodQueue::Arrivals arrivals = queue_.TakeArrivals();
  for (const auto& [state, name] : kQueues) {
    metrics.Set(scheduling_metrics::kPending, {{"queue", name}},
                static_cast<double>(queue_.Count(state) + (state == State::kActive ? extenders_.waiting() : 0)));
    for (const auto& [arrival, count] : arrivals) {
      if (arrival.first != state) continue;
      metrics.Count(scheduling_metrics::kIncoming, {{"event", arrival.second}, {"queue", name}},
                    static_cast<double>(count));
    }
  }
  metrics.Set(scheduling_metrics::kCacheSize, {{"type", "nodes"}}, static_cast<double>(cluster_.nodes().size()));
  metrics.Set(scheduling_metrics::kCacheSize, {{"type", "assumed_pods"}}, static_cast<double>(binder_.size()));
}

}  // namespace stowage
