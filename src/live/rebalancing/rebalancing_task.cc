#include "live/rebalancing/rebalancing_task.h"

#include <algorithm>

#include "kube/log.h"
#include "live/rebalancing/prometheus.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

// The descheduler's names, so that its dashboards keep working.
constexpr Metric kPodsEvicted{"descheduler_pods_evicted_total",
                              "Evictions, by result, strategy, profile, namespace and node."};
constexpr Metric kLoopSeconds{"descheduler_loop_duration_seconds", "How long a pass took, its waves included.", 0.01,
                              18};
constexpr Metric kStrategySeconds{"descheduler_strategy_duration_seconds", "How long a strategy took to plan.", 0.001,
                                  16};
constexpr Metric kLandings{"stowage_rebalance_landings_total", "Replacements that were seen to land, by strategy."};
constexpr Metric kMisses{"stowage_rebalance_misses_total",
                         "Replacements that landed where none was foreseen, by strategy."};
constexpr Metric kSkips{"stowage_rebalance_skipped_total",
                        "Planned moves that no longer stood at their turn, by strategy."};
constexpr Metric kPlannedMoves{"stowage_rebalance_planned_moves", "The moves in the latest plan."};
constexpr std::string_view kEvictionReporter = "sigs.k8s.io.descheduler";

ObjectMeta MetaOfMove(const Move& move) {
  ObjectMeta meta = ObjectMeta::OfKey(move.pod);
  meta.uid = move.uid;
  return meta;
}

// The uid keeps it from hitting another pod of the same name.
Request EvictionRequest(const ObjectMeta& pod, std::optional<int64_t> grace_period_seconds) {
  JsonWriter json;
  json.BeginObject().Member("apiVersion", "policy/v1").Member("kind", "Eviction");
  json.BeginObject("metadata").Member("namespace", pod.ns).Member("name", pod.name).EndObject();
  json.BeginObject("deleteOptions").BeginObject("preconditions").Member("uid", pod.uid).EndObject();
  if (grace_period_seconds) json.Member("gracePeriodSeconds", *grace_period_seconds);
  json.EndObject().EndObject();
  return {.method = "POST",
          .path = ObjectPath(BuiltInKind("Pod"), pod) + "/eviction",
          .body = json.Take(),
          .timeout = std::chrono::seconds(40),  // Outlasts a webhook that hangs, so that the server's own reply comes.
          .waits_when_throttled = false};
}

// The policy's own copy of a strategy's name, which lasts as long as an event needs it to.
std::string_view LastingName(const Policy& policy, std::string_view strategy) {
  for (const PolicyProfile& profile : policy.profiles) {
    const auto entry = std::ranges::find(profile.strategies, strategy, &StrategyEntry::name);
    if (entry != profile.strategies.end()) return entry->name;
  }
  return {};
}

void LogPlan(const Plan& plan, bool dry_run) {
  for (const KeptPod& kept : plan.kept) Log(Severity::kTrace, "Keeping", {{"pod", kept.pod}, {"reason", kept.reason}});
  if (!dry_run) return;
  for (const Move& move : plan.moves) {
    Log(Severity::kInfo, "Would evict",
        {{"pod", move.pod}, {"from", move.from}, {"to", move.to}, {"strategy", move.strategy}});
  }
}

}  // namespace

RebalancingTask::RebalancingTask(TaskContext context, Policy policy, RebalancingOptions options)
    : context_(context), policy_(std::move(policy)), options_(std::move(options)), planner_(context.engine, policy_) {}

std::vector<WatchSpec> RebalancingTask::ExtraKinds() const {
  constexpr std::chrono::seconds kMetricsPeriod(30);
  std::vector<WatchSpec> kinds = {{.kind = &BuiltInKind("Pod")}};
  // With the owners that every engine watches, these say what would replace a pod.
  for (const char* kind : {"ControllerRevision", "DaemonSet", "Deployment", "Job", "LimitRange", "PriorityClass",
                           "ResourceQuota", "RuntimeClass"})
    kinds.push_back({.kind = &BuiltInKind(kind), .optional = true});
  if (policy_.metrics.kubernetes) {
    kinds.push_back({.kind = &BuiltInKind("NodeMetrics"), .optional = true, .poll_interval = kMetricsPeriod});
    kinds.push_back({.kind = &BuiltInKind("PodMetrics"), .optional = true, .poll_interval = kMetricsPeriod});
  }
  if (policy_.metrics.koordinator) kinds.push_back({.kind = &BuiltInKind("NodeMetric"), .optional = true});
  return kinds;
}

void RebalancingTask::Start(Instant /*now*/) {
  for (const PolicyProfile& profile : policy_.profiles) {
    // A rate over a counter misses its first rise unless it has been seen at zero.
    for (const StrategyEntry& entry : profile.strategies)
      context_.metrics.Count(kMisses, {{"strategy", entry.name}}, 0);
  }
}

void RebalancingTask::BeforeChange(const Change& change) {
  if (!executor_) return;
  if (change.removed && change.object.Is<Node>()) {
    if (const auto node = context_.cluster.nodes().Find(change.object.meta().name)) executor_->OnNodeRemoval(*node);
  }
  const auto* pod = change.object.As<Pod>();
  if (!pod) return;
  const std::optional<PodId> known = context_.cluster.FindPod(pod->meta.Key());
  pod_is_new_ = !known;
  if (known && change.removed) executor_->OnPodRemoval(*known);
}

void RebalancingTask::AfterPodChange(PodId pod) {
  if (executor_) executor_->OnPodChange(pod, pod_is_new_);
}

Instant RebalancingTask::Tick(Instant now) {
  constexpr std::chrono::milliseconds kPoll(100);
  constexpr std::chrono::milliseconds kPlanPoll(10);
  now_ = now;
  if (!executor_ && now < next_pass_) return next_pass_;
  const Move* move = nullptr;
  do {
    if ((!executor_ || executor_->needs_plan()) && !PollPlanner()) return now + kPlanPoll;
    if (!executor_) return next_pass_;
    move = executor_->Advance(now);
  } while (executor_->needs_plan());
  if (move) Evict(*move);
  if (!executor_->done()) return executor_->has_more() ? now : now + kPoll;
  const std::unique_ptr<PlanExecutor> finished = std::move(executor_);
  EndPass(finished->TakeResult(), finished->troubled());
  return next_pass_;
}

BackgroundPlanner::Job RebalancingTask::NextJob() {
  BackgroundPlanner::Job job{.query_prometheus = options_.query_prometheus, .make_plan = options_.given_plan};
  if (!job.query_prometheus) {
    job.query_prometheus = [this](const std::stop_token& stop) {
      return QueryPrometheus(policy_.metrics, [this] { return Result<RestConfig>(options_.rest_config); }, stop);
    };
  }
  if (executor_) {
    job.options = executor_->options();
    return job;
  }
  job.options = {.mode = options_.mode,
                 .now = options_.now.value_or(WallTime()),
                 .samples = options_.samples,
                 .recent = options_.interval == Duration::zero() ? RecentActivity() : history_.Recall(now_)};
  job.on_plan = [dry_run = IsDryRun()](const Plan& plan) { LogPlan(plan, dry_run); };
  job.returns_engine = options_.on_plan != nullptr;
  return job;
}

bool RebalancingTask::PollPlanner() {
  if (!planner_.IsBusy()) {
    if (!executor_) pass_started_ = now_;
    planner_.Start(NextJob());
  }
  if (options_.waits_for_plans) planner_.Wait();
  std::optional<Result<BackgroundPlanner::Planned>> planned = planner_.Take();
  if (!planned) return false;
  if (executor_) {
    if (*planned) executor_->TakePrometheusSamples(std::move((*planned)->options));
    executor_->OnPlan(planned->map([](BackgroundPlanner::Planned& made) { return std::move(made.plan); }));
  } else {
    StartPass(std::move(*planned));
  }
  return true;
}

void RebalancingTask::StartPass(Result<BackgroundPlanner::Planned> planned) {
  if (!planned) return FailPass(planned.error());
  Plan& plan = planned->plan;
  context_.metrics.Set(kPlannedMoves, {}, static_cast<double>(plan.moves.size()));
  for (const StrategyTime& time : plan.times) {
    context_.metrics.Observe(kStrategySeconds, {{"strategy", time.strategy}, {"profile", time.profile}}, time.seconds);
  }
  if (options_.on_plan) {
    if (const Result<> shown = options_.on_plan(planned->engine->scheduler(), plan); !shown)
      return FailPass(shown.error());
  } else if (plan.notes != last_.plan.notes) {
    for (const std::string& note : plan.notes) Log(Severity::kInfo, "Rebalancing", {{"note", note}});
  }
  if (IsDryRun()) return EndPass({.plan = std::move(plan)}, {});
  TellCapped(plan);
  executor_ = std::make_unique<PlanExecutor>(context_.scheduler, policy_, std::move(planned->options), std::move(plan),
                                             pass_started_, options_.wave_timeout,
                                             std::bind_front(&RebalancingTask::Tell, this));
  if (options_.given_plan) executor_->KeepToPlan();
}

void RebalancingTask::EndPass(PassResult result, const NameSet& troubled) {
  if (!result.stopped.empty() && !options_.on_plan)
    Log(Severity::kWarning, "Rebalancing stopped early", {{"reason", result.stopped}});
  context_.metrics.Observe(kLoopSeconds, {}, Seconds(std::max(now_, Clock::now()) - pass_started_));
  history_.Learn(result, troubled, now_);
  last_ = std::move(result);
  next_pass_ = options_.interval == Duration::zero() ? Instant::max() : now_ + options_.interval;
}

void RebalancingTask::Evict(const Move& move) {
  context_.writer.Send(RequestPriority::kUrgent, EvictionRequest(MetaOfMove(move), policy_.grace_period_seconds),
                       [this](const Response& reply) { executor_->OnReply(reply, now_); });
}

void RebalancingTask::CountEviction(std::string_view result, std::string_view strategy, std::string_view profile,
                                    const ObjectMeta& pod, std::string_view node) {
  context_.metrics.Count(
      kPodsEvicted,
      {{"result", result}, {"strategy", strategy}, {"profile", profile}, {"namespace", pod.ns}, {"node", node}});
}

void RebalancingTask::WarnOwner(const ObjectMeta& pod, std::string_view node, std::string_view why) {
  if (!policy_.reports_failed_evictions) return;
  context_.events.Record(pod, {kEvictionReporter, "EvictionFailed", "Descheduled",
                               fmt::format("Not evicted from {}: {}", node, why), true});
}

void RebalancingTask::TellCapped(const Plan& plan) {
  for (const KeptPod& kept : plan.kept) {
    const std::optional<PodId> id = kept.capped ? context_.cluster.FindPod(kept.pod) : std::nullopt;
    if (!id) continue;
    const ObjectMeta& pod = context_.cluster.pod(*id).meta;
    CountEviction(kept.reason, kept.strategy, kept.profile, pod, kept.node);
    WarnOwner(pod, kept.node, kept.reason);
  }
}

void RebalancingTask::Tell(const MoveResult& result) {
  const Move& move = result.move;
  const ObjectMeta pod = MetaOfMove(move);
  switch (result.outcome) {
    case MoveResult::Outcome::kEvicted:
      CountEviction("success", move.strategy, move.profile, pod, move.from);
      context_.events.Record(pod, {kEvictionReporter, LastingName(policy_, move.strategy), "Descheduled",
                                   fmt::format("Evicted from {}: {}{}", move.from, move.reason,
                                               move.to.empty() ? "" : "; its replacement is expected on " + move.to)});
      return Log(Severity::kInfo, "Evicted",
                 {{"pod", move.pod},
                  {"from", move.from},
                  {"to", move.to},
                  {"wave", std::to_string(move.wave)},
                  {"strategy", move.strategy}});
    case MoveResult::Outcome::kLanded:
      context_.metrics.Count(kLandings, {{"strategy", move.strategy}});
      return Log(Severity::kDetail, "A replacement landed", {{"pod", move.pod}, {"node", result.landed}});
    case MoveResult::Outcome::kMissed:
      context_.metrics.Count(kLandings, {{"strategy", move.strategy}});
      context_.metrics.Count(kMisses, {{"strategy", move.strategy}});
      return Log(Severity::kWarning,
                 options_.given_plan
                     ? "A replacement landed where none was foreseen; the rest of its workload stays"
                     : "A replacement landed where none was foreseen; planning again without its workload",
                 {{"pod", move.pod}, {"expected", move.to}, {"node", result.landed}});
    case MoveResult::Outcome::kSkipped:
      context_.metrics.Count(kSkips, {{"strategy", move.strategy}});
      return Log(Severity::kInfo, "Skipped", {{"pod", move.pod}, {"reason", result.reason}});
    case MoveResult::Outcome::kRefused:
      CountEviction("error", move.strategy, move.profile, pod, move.from);
      WarnOwner(pod, move.from, result.reason);
      return Log(Severity::kWarning, "An eviction was refused", {{"pod", move.pod}, {"error", result.reason}});
  }
}

}  // namespace stowage
