#include "live/rebalancing/apply_task.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "kube/log.h"
#include "rebalance/optimize/compact_model.h"
#include "rebalance/optimize/removal_rules.h"
#include "rebalance/saved/pending_pods.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

// A uid cannot change, so the patch fails on another node of the same name.
Request CordonRequest(const ObjectMeta& node, std::string_view digest) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("uid", node.uid);
  json.BeginObject("annotations").Member(kCordonedByAnnotation, digest).EndObject().EndObject();
  json.BeginObject("spec").Member("unschedulable", true).EndObject().EndObject();
  return {.method = "PATCH",
          .path = ObjectPath(BuiltInKind("Node"), node),
          .body = json.Take(),
          .content_type = kMergePatch};
}

// The API server refuses it, with 422, unless the cordon is this plan's.
Request UncordonRequest(const ObjectMeta& node, std::string_view digest) {
  const std::string mark = "/metadata/annotations/" + Join(Split(kCordonedByAnnotation, "/"), "~1");
  JsonWriter json;
  json.BeginArray().BeginObject().Member("op", "test").Member("path", mark).Member("value", digest).EndObject();
  json.BeginObject().Member("op", "remove").Member("path", mark).EndObject();
  json.BeginObject().Member("op", "add").Member("path", "/spec/unschedulable").Member("value", false).EndObject();
  return {.method = "PATCH",
          .path = ObjectPath(BuiltInKind("Node"), node),
          .body = json.EndArray().Take(),
          .content_type = "application/json-patch+json",
          .timeout = std::chrono::seconds(10)};
}

}  // namespace

ApplyTask::ApplyTask(TaskContext context, SavedPlan saved, const Policy& policy, RebalancingOptions options)
    : context_(context),
      saved_(std::move(saved)),
      policy_(policy),
      now_(options.now.value_or(WallTime())),
      wave_timeout_(options.wave_timeout),
      moves_(context, policy, WithGivenPlan(std::move(options))) {}

RebalancingOptions ApplyTask::WithGivenPlan(RebalancingOptions options) {
  options.given_plan = [this](Scheduler& scheduler, const Policy& policy, const PlanOptions& given) -> Result<Plan> {
    STOWAGE_ASSIGN(std::vector<UtilizationBounds> bounds, CurrentBounds(scheduler, policy, given));
    const auto shared = std::make_shared<const std::vector<UtilizationBounds>>(std::move(bounds));
    Plan plan = resumed_->plan;
    for (Move& move : plan.moves) move.conditions.bounds = shared;
    return plan;
  };
  return options;
}

void ApplyTask::Start(Instant now) {
  Result<ResumedPlan> resumed = ResumePlan(saved_, context_.scheduler, policy_, now_);
  if (!resumed) {
    error_ = resumed.error();
    return;
  }
  resumed_ = std::move(*resumed);
  const NodeTable& nodes = context_.cluster.nodes();
  for (const std::string& name : resumed_->plan.cordons) {
    const std::optional<NodeId> node = nodes.Find(name);
    if (node && !nodes[*node].cordoned) Cordon(nodes[*node]);
  }
  cordoned_by_ = now + std::chrono::minutes(1) + std::chrono::milliseconds(100) * cordons_sent_.size();
  moves_.Start(now);
}

void ApplyTask::Cordon(const Node& node) {
  cordons_sent_.insert(node.meta.name);
  context_.writer.Send(RequestPriority::kUrgent, CordonRequest(node.meta, saved_.Digest()),
                       [this, name = node.meta.name](const Response& reply) {
                         if (reply.ok()) return Log(Severity::kInfo, "Cordoned", {{"node", name}});
                         if (error_ || reply.SaysObjectIsMissing()) return;
                         error_ = FailToReach("cannot cordon {}: {}", name, reply.Describe()).value();
                       });
}

bool ApplyTask::AllAreCordoned() const {
  const NodeTable& nodes = context_.cluster.nodes();
  return std::ranges::all_of(cordons_sent_, [&](const std::string& name) {
    const std::optional<NodeId> node = nodes.Find(name);
    return !node || nodes[*node].cordoned;
  });
}

bool ApplyTask::SettleEarlierWave(Duration waited) {
  const std::string unready = Join(resumed_->earlier.UnreadyWorkloads(context_.cluster), ", ");
  if (unready.empty()) {
    // The next moves count on the room of the pods that are still terminating.
    const std::optional<std::chrono::seconds> grace = resumed_->earlier.LongestGrace(context_.cluster);
    return !grace || resumed_->plan.moves.empty() || waited >= std::min<Duration>(*grace, wave_timeout_);
  }
  if (!std::exchange(has_logged_wait_, true))
    Log(Severity::kInfo, "Waiting for the replacements of earlier moves", {{"workloads", unready}});
  if (waited >= wave_timeout_)
    stopped_ = fmt::format("no ready replacement came within {:.0f}s for {}", Seconds(wave_timeout_), unready);
  return false;
}

Instant ApplyTask::Tick(Instant now) {
  constexpr std::chrono::milliseconds kPoll(50);
  constexpr std::chrono::seconds kForSchedulerToSee(1);
  constexpr std::chrono::milliseconds kWavePoll(250);
  if (error_ || !stopped_.empty()) return Instant::max();
  if (!first_move_at_ && AllAreCordoned()) first_move_at_ = cordons_sent_.empty() ? now : now + kForSchedulerToSee;
  if (!first_move_at_ && now > cordoned_by_) error_ = FailToReach("the cordons have not taken effect").value();
  if (!first_move_at_ || now < *first_move_at_) return now + kPoll;
  earlier_wave_is_over_ = earlier_wave_is_over_ || SettleEarlierWave(now - *first_move_at_);
  return earlier_wave_is_over_ ? moves_.Tick(now) : now + kWavePoll;
}

// A replacement that has no node yet may need this one.
std::string ApplyTask::WhyNotEmptied(NodeId node, const PassResult& pass) const {
  const Cluster& cluster = context_.cluster;
  const std::string& name = cluster.nodes().NameOf(node);
  if (const std::string* why = FindOrNull(resumed_->held, name)) return *why;
  if (std::optional<std::string> why = WhyNotToRemove(cluster.nodes()[node])) return std::move(*why);
  FlatMap<std::string_view, const MoveResult*> results;  // By uid.
  for (const MoveResult& each : pass.moves) {
    if (each.move.from != name) continue;
    if (each.outcome == MoveResult::Outcome::kEvicted) return each.move.pod + " has no replacement on a node yet";
    results[each.move.uid] = &each;
  }
  for (const PodId id : cluster.PodsOn(node)) {
    const Pod& pod = cluster.pod(id);
    const MoveResult* const* result = FindOrNull(results, pod.meta.uid);
    if (KeepsNodeInUse(pod) && !(result && (*result)->WasEvicted())) return pod.meta.Key() + " is still there";
  }
  return "";
}

Result<AppliedPlan> ApplyTask::Finish(Client& client) const {
  constexpr int kTestFailed = 422;
  if (!resumed_) return Fail(error_.value_or(Error{"interrupted before anything was changed"}));
  AppliedPlan applied{.pass = moves_.result()};
  PassResult& pass = applied.pass;
  pass.moves.insert(pass.moves.begin(), resumed_->skipped.begin(), resumed_->skipped.end());
  if (error_) pass.error = error_;
  if (!moves_.IsFinished()) pass.stopped = error_ ? error_->message : stopped_.empty() ? "interrupted" : stopped_;

  const NodeTable& nodes = context_.cluster.nodes();
  NodeMask emptied = nodes.None();
  for (const SavedPlan::FreedNode& each : saved_.freed) {
    const std::optional<NodeId> node = nodes.Find(each.name);
    if (!node) continue;
    applied.nodes.push_back({each.name, WhyNotEmptied(*node, pass)});
    emptied.Set(*node, applied.nodes.back().held_by.empty());
  }
  const std::map<std::string, std::string> needed = NodesThatPendingPodsNeed(saved_, context_.scheduler, emptied);
  for (auto& [name, held_by] : applied.nodes) {
    if (!needed.contains(name)) continue;
    held_by = needed.at(name);
    emptied.Remove(*nodes.Find(name));
  }
  applied.without_room = PodsLeftWithoutRoom(saved_, context_.scheduler);

  const std::string digest = saved_.Digest();
  std::vector<std::string> stuck;
  std::optional<Response> failure;
  for (const NodeId node : nodes.all() - emptied) {
    const ObjectMeta& meta = nodes[node].meta;
    if (!cordons_sent_.contains(meta.name) && meta.annotations.Value(kCordonedByAnnotation) != digest) continue;
    const bool is_unreachable = failure && failure->status == Response::kNone;
    const Response reply = is_unreachable ? *failure : client.Call(UncordonRequest(meta, digest));
    if (reply.ok()) applied.uncordoned.push_back(meta.name);
    if (reply.ok() || reply.SaysObjectIsMissing() || (reply.status == kTestFailed && !reply.StoppedByAdmission()))
      continue;
    if (reply.refused() && !nodes[node].cordoned) continue;  // Its cordon was refused too.
    failure = reply;
    stuck.push_back(meta.name);
  }
  if (failure) {
    pass.error = FailToReach("cannot lift the cordon of {}: {}; apply the plan again, or use `kubectl uncordon`",
                             Join(stuck, ", "), failure->Describe())
                     .value();
  }
  return applied;
}

}  // namespace stowage
