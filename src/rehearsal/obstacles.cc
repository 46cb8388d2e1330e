#include "rehearsal/obstacles.h"

#include <algorithm>

#include "base/text.h"
#include "explain/nearness.h"
#include "rehearsal/controllers.h"
#include "schedule/gangs/gang_scheduler.h"

namespace stowage {
namespace {

// The pods of a workload that stand in its way. New ones come last.
struct Laggards {
  std::vector<PodId> unscheduled;
  std::vector<PodId> not_started;
  std::vector<PodId> terminating;
  std::vector<PodId> unready;
};

Laggards FindLaggards(const Rehearsal& rehearsal, const std::vector<OwnerId>& family) {
  Laggards laggards;
  for (const OwnerId member : family) {
    for (const PodId pod : rehearsal.owner(member).pods) {
      const PodState& state = rehearsal.state(pod);
      if (state.IsActive() && rehearsal.ObstacleOf(pod)) {
        laggards.not_started.push_back(pod);
      } else if (state.stage == PodStage::kUnscheduled) {
        laggards.unscheduled.push_back(pod);
      } else if (state.stage == PodStage::kTerminating) {
        laggards.terminating.push_back(pod);
      } else if (state.IsActive() && !state.IsAvailable()) {
        laggards.unready.push_back(pod);
      }
    }
  }
  std::ranges::stable_sort(laggards.unscheduled, {}, [&](PodId pod) { return rehearsal.state(pod).serial; });
  return laggards;
}

// The scheduler's words, without the nodes that the pod was never meant for, unless those are all there is.
Obstacle Summarize(const Diagnosis& diagnosis, PodId pod) {
  const NodeMask unresolvable = UnresolvableNodes(diagnosis);
  std::vector<std::pair<size_t, std::string>> counts;
  for (const Rejection& rejection : diagnosis.FirstRejections()) {
    if (const size_t count = (rejection.nodes - unresolvable).Count()) counts.emplace_back(count, rejection.reason);
  }
  if (counts.empty() || diagnosis.pre_filter_message) {
    std::string message = diagnosis.Message();
    if (message.ends_with('.')) message.pop_back();
    return {Obstacle::Kind::kUnschedulable, message, pod, "no node that it may use"};
  }
  std::ranges::stable_sort(counts, std::greater(), [](const auto& each) { return each.first; });
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [count, reason] : counts) parts.push_back(fmt::format("{} {}", count, reason));
  const std::string usable = Counted(diagnosis.node_count - unresolvable.Count(), "node");
  return {Obstacle::Kind::kUnschedulable, fmt::format("of the {} that it may use, {}", usable, Join(parts, ", ")), pod,
          counts[0].second};
}

// Raising a quota is no help if the pod that it refuses would fit nowhere.
std::string AlsoFitsNowhere(Rehearsal& rehearsal, OwnerId id) {
  const Owner& owner = rehearsal.owner(id);
  const Prototype* prototype = FindOrNull(rehearsal.prototypes(), std::pair(id, owner.workload));
  if (!prototype) return "";
  Scheduler& scheduler = rehearsal.scheduler();
  Trial trial(scheduler.cluster());
  const PodId probe = trial.AddPod(prototype->pod);
  if (scheduler.WhySkipped(scheduler.cluster().ClassOf(probe))) return "";
  if (scheduler.Decide(probe).kind != Decision::Kind::kDoesNotFit) return "";
  return "; nor would one fit: " + Summarize(scheduler.Diagnose(probe), probe).reason;
}

Obstacle WhyGangIsUnscheduled(Rehearsal& rehearsal, const Gang& gang, PodId pod) {
  GangScheduler gangs(rehearsal.scheduler());
  const std::vector<PodId> members = UnscheduledMembers(rehearsal, gang);
  if (std::optional<std::string> why = gangs.WhyWaits(gang, members))
    return {Obstacle::Kind::kNotScheduled, std::move(*why), pod};
  if (members.empty()) return Summarize(rehearsal.scheduler().Diagnose(pod), pod);
  GangRefusal refusal = gangs.Diagnose(gang, members);
  refusal.message.pop_back();  // Its full stop.
  return {Obstacle::Kind::kUnschedulable, std::move(refusal.message), pod, "its gang does not fit"};
}

Obstacle WhyUnscheduled(Rehearsal& rehearsal, OwnerId workload, const std::vector<PodId>& pods) {
  Scheduler& scheduler = rehearsal.scheduler();
  const PodId pod = pods.back();
  const PodSpec& spec = *rehearsal.cluster().pod(pod).spec;
  const bool is_old = rehearsal.state(pod).serial == 0;
  const std::string pending = fmt::format("{} Pending{}", Counted(pods.size(), "pod"), is_old ? ", as before" : "");
  const std::optional<std::string> skipped = scheduler.WhySkipped(rehearsal.cluster().ClassOf(pod));
  const std::optional<Gang> gang = GangOf(rehearsal.cluster(), pod);
  if (!skipped || (gang && skipped == gang->unusable)) {
    Obstacle obstacle = gang ? WhyGangIsUnscheduled(rehearsal, *gang, pod) : Summarize(scheduler.Diagnose(pod), pod);
    obstacle.reason = pending + ": " + obstacle.reason;
    return obstacle;
  }

  if (!scheduler.profiles().Handles(spec.scheduler_name) &&
      !rehearsal.baseline().HasPodsOfScheduler(spec.scheduler_name)) {
    return {Obstacle::Kind::kNotScheduled,
            fmt::format("{}: no scheduler called {} has placed any pod here", pending, spec.scheduler_name), pod};
  }
  // If pods of this template have run, something is known to lift its gates.
  const Workload* stored = rehearsal.owner(workload).stored;
  const bool gates_are_lifted =
      stored && !stored->pod_template.spec->gates.empty() && rehearsal.owner(workload).running_before > 0;
  if (!spec.gates.empty() && !gates_are_lifted) return {Obstacle::Kind::kNotScheduled, pending + ": " + *skipped, pod};
  return {Obstacle::Kind::kUnknown, "where its new pods go cannot be judged: " + *skipped, pod};
}

}  // namespace

std::string CauseOf(const Obstacle& obstacle) {
  using Kind = Obstacle::Kind;
  switch (obstacle.kind) {
    case Kind::kNone: return "";
    case Kind::kInvalid:
    case Kind::kRefused: return "refused by the API server";
    case Kind::kQuota: return "exceeded quota";
    case Kind::kUnschedulable: return obstacle.rejection;
    case Kind::kNotScheduled: return "not scheduled";
    case Kind::kNotStarted: return "bound to a node that will not run it";
    case Kind::kVolumeInUse: return "volume in use on another node";
    case Kind::kUnreachable: return "waits for pods on a lost node";
    case Kind::kJobFailed: return "the Job fails";
    case Kind::kPaused: return "paused";
    case Kind::kUnready: return "waits for an unready pod";
    case Kind::kNoController: return "nothing replaces it";
    case Kind::kUnknown: break;
  }
  return "cannot be judged";
}

Obstacle FindObstacle(Rehearsal& rehearsal, OwnerId workload) {
  const Cluster& cluster = rehearsal.cluster();
  if (const Obstacle& refusal = rehearsal.owner(workload).refusal) return refusal;
  const std::vector<OwnerId> family = rehearsal.FamilyOf(workload);
  for (size_t i = family.size(); i-- > 0;) {
    Obstacle met = rehearsal.owner(family[i]).obstacle;
    if (met.kind == Obstacle::Kind::kQuota) met.reason += AlsoFitsNowhere(rehearsal, family[i]);
    if (met) return met;
  }
  const Owner& owner = rehearsal.owner(workload);
  const Laggards laggards = FindLaggards(rehearsal, family);
  // The other pods of its class are not tried, and would seem to fit.
  for (const PodId pod : laggards.not_started) {
    if (const Obstacle& own = *rehearsal.ObstacleOf(pod); own.kind == Obstacle::Kind::kQuota) return own;
  }
  const bool has_new_pending = !laggards.unscheduled.empty() && rehearsal.state(laggards.unscheduled.back()).serial > 0;
  if (has_new_pending) return WhyUnscheduled(rehearsal, workload, laggards.unscheduled);
  if (!laggards.not_started.empty()) return *rehearsal.ObstacleOf(laggards.not_started.back());
  if (owner.kind == "Pod" && owner.totals.active == 0)
    return {Obstacle::Kind::kNoController, "it has no controller, so nothing replaces it"};
  if (!laggards.terminating.empty()) {
    const PodId pod = laggards.terminating[0];
    return {Obstacle::Kind::kUnreachable,
            fmt::format("{} stays Terminating on the unreachable node {}, and the {} waits for it to go",
                        cluster.pod(pod).meta.name, cluster.nodes().NameOf(*rehearsal.state(pod).node),
                        rehearsal.owner(rehearsal.state(pod).owner).kind)};
  }
  if (owner.workload && owner.workload->job.has_failed) return {Obstacle::Kind::kNoController, "it has failed already"};
  if (owner.workload && owner.workload->strategy.paused) return {Obstacle::Kind::kPaused, "it is paused"};
  if (owner.workload && owner.workload->job.suspended) return {Obstacle::Kind::kPaused, "it is suspended"};
  if (!laggards.unscheduled.empty()) return WhyUnscheduled(rehearsal, workload, laggards.unscheduled);
  if (!laggards.unready.empty()) {
    return {Obstacle::Kind::kUnready,
            fmt::format("it waits for {}, which was not Ready before", cluster.pod(laggards.unready[0]).meta.name)};
  }
  return {Obstacle::Kind::kNoController, "its controller makes no more pods"};
}

}  // namespace stowage
