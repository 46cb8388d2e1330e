#include "rehearsal/drill_remedies.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "rehearsal/obstacles.h"
#include "rehearsal/workload_edits.h"

namespace stowage {
namespace {

constexpr std::string_view kTaintOutOfService =
    "once the nodes are known to be off, taint them node.kubernetes.io/out-of-service";

// Whether its volumes can be reached from none but the lost nodes.
bool IsTiedByVolume(Scheduler& scheduler, PodId pod, const Drill& drill) {
  NodeMask left = scheduler.cluster().nodes().all();
  for (const NodeId node : drill.nodes) left.Remove(node);
  if (left.None()) return false;
  for (const Rejection& rejection : scheduler.Diagnose(pod).rejections) {
    if (rejection.plugin == "VolumeBinding" || rejection.plugin == "VolumeZone") left -= rejection.nodes;
  }
  return left.None();
}

class DrillRemedyFinder {
 public:
  DrillRemedyFinder(const DrillPlayer& player, const Drill& drill, DrillFindings& findings, Effort& effort)
      : player_(player), baseline_(player.baseline()), drill_(drill), findings_(findings), effort_(effort) {}

  void FindAll() {
    FindBudgetRemedies();
    TryForce();
    // A lost zone can leave hundreds short for one reason, so the commonest fixes are played once for them all.
    const WorkloadEdit honor = HonorTaints();
    TryTogether(MakeRemedy("spread", honor.summary), {.edit = honor.apply}, [](const DrillFindings::Stuck& stuck) {
      return stuck.obstacle == Obstacle::Kind::kUnschedulable && stuck.template_holder &&
             CountsTaintedNodes(*stuck.template_holder->pod_template.spec);
    });
    TryTogether(MakeRemedy("out-of-service", std::string(kTaintOutOfService)), {.out_of_service = true},
                [](const DrillFindings::Stuck& stuck) { return stuck.obstacle == Obstacle::Kind::kUnreachable; });
    // Beyond this, all the effort would go to the first few of many workloads.
    constexpr int64_t kMostMissingPods = 2000;
    const bool is_too_large = findings_.result.CountMissingPods() > kMostMissingPods;
    for (Shortfall& shortfall : findings_.result.workloads) {
      if (shortfall.remedies.empty() && !is_too_large) TryAlone(shortfall);
    }
    if (effort_.IsSpent() || is_too_large)
      findings_.result.warnings.emplace_back("not every fix was tried, as there are too many for that");
  }

 private:
  const DrillFindings::Stuck& StuckOf(const Shortfall& shortfall) const {
    return findings_.troubles.at(shortfall.kind + " " + shortfall.name);
  }

  bool Recovers(const Rehearsal& rehearsal, OwnerId workload) const {
    return RunningAfter(drill_, rehearsal, workload) >= rehearsal.owner(workload).running_before;
  }

  template <class MayHelp>
  void TryTogether(const Remedy& remedy, const Amendment& amendment, MayHelp may_help) {
    std::vector<Shortfall*> helped;
    std::vector<OwnerId> workloads;
    for (Shortfall& shortfall : findings_.result.workloads) {
      if (!may_help(StuckOf(shortfall))) continue;
      helped.push_back(&shortfall);
      workloads.push_back(StuckOf(shortfall).workload);
    }
    if (helped.empty() || effort_.IsSpent()) return;
    Rehearsal rehearsal(baseline_);
    player_.Play(rehearsal, drill_, amendment, workloads);
    effort_.Charge(rehearsal);
    for (size_t i = 0; i < helped.size(); ++i) {
      if (Recovers(rehearsal, workloads[i])) {
        helped[i]->remedies.push_back(remedy);
      } else if (amendment.out_of_service) {
        NoteNextObstacle(rehearsal, workloads[i], *helped[i]);
      }
    }
  }

  // For a workload that stays short even though the lost nodes' pods have gone.
  void NoteNextObstacle(Rehearsal& rehearsal, OwnerId workload, Shortfall& shortfall) {
    const Obstacle next = FindObstacle(rehearsal, workload);
    if (next.kind == Obstacle::Kind::kUnschedulable && IsTiedByVolume(rehearsal.scheduler(), *next.pod, drill_)) {
      shortfall.cause = "its volume is tied to lost nodes";
      shortfall.reason += "; the out-of-service taint would not help, since no node that is left can reach its volume";
      return;
    }
    shortfall.reason += "; with the out-of-service taint it would still be short: " + next.reason;
    after_taint_[workload] = next.kind;
  }

  void TryAlone(Shortfall& shortfall) {
    const DrillFindings::Stuck& stuck = StuckOf(shortfall);
    const Obstacle::Kind* after_taint = FindOrNull(after_taint_, stuck.workload);
    const auto replay = [&](Amendment amendment, const Trouble::Inspect& inspect) {
      amendment.out_of_service = after_taint != nullptr;
      Rehearsal rehearsal(baseline_);
      player_.Play(rehearsal, drill_, amendment, {stuck.workload});
      inspect(rehearsal, stuck.workload, Recovers(rehearsal, stuck.workload));
    };
    const Trouble trouble{ObjectMeta::OfKey(shortfall.name).ns, stuck.template_holder,
                          after_taint ? *after_taint : stuck.obstacle,
                          /*is_release=*/false, replay};
    shortfall.remedies = FindRemedies(trouble, baseline_.cluster(), effort_);
    if (!after_taint) return;
    for (Remedy& each : shortfall.remedies)
      each = {"several", each.summary + " " + MakeRemedy("", fmt::format("also, {}", kTaintOutOfService)).summary};
  }

  // A bare pod hides whatever else would block its node.
  void TryForce() {
    const Cluster& cluster = baseline_.cluster();
    std::vector<DrillResult::Blocked*> bare;
    std::set<std::string> known;
    for (DrillResult::Blocked& each : findings_.result.blocked) {
      known.insert(each.pod);
      const std::optional<PodId> pod = cluster.FindPod(each.pod);
      if (pod && !cluster.pod(*pod).meta.Controller()) bare.push_back(&each);
    }
    if (bare.empty() || effort_.IsSpent()) return;
    Rehearsal rehearsal(baseline_);
    std::set<std::string> still_blocked;
    for (const BlockedEviction& each : player_.Play(rehearsal, drill_, {.force = true}).blocked) {
      const ObjectMeta& pod = cluster.pod(each.pod).meta;
      if (drill_.ns.empty() || pod.ns == drill_.ns) still_blocked.insert(pod.Key());
    }
    effort_.Charge(rehearsal);
    std::string summary = "Delete each such pod, or drain with --force. Nothing will replace it.";
    const auto next = std::ranges::find_if(still_blocked, [&](const std::string& pod) { return !known.contains(pod); });
    if (next != still_blocked.end()) summary += fmt::format(" The drain is then blocked by {}.", *next);
    for (DrillResult::Blocked* each : bare) {
      if (!still_blocked.contains(each->pod)) each->remedies = {{"force", summary}};
    }
  }

  void FindBudgetRemedies() {
    std::map<std::string, std::vector<Remedy>> by_budget;
    for (DrillResult::Blocked& blocked : findings_.result.blocked) {
      if (!blocked.budget) continue;
      const auto [entry, is_new] = by_budget.try_emplace(*blocked.budget);
      if (is_new) entry->second = LoosenBudget(*blocked.budget);
      blocked.remedies = entry->second;
    }
  }

  std::vector<Remedy> LoosenBudget(const std::string& key) {
    const PodDisruptionBudget& stored = *baseline_.cluster().objects().Find<PodDisruptionBudget>(key);
    PodDisruptionBudget one_at_a_time = stored;
    PodDisruptionBudget lenient = stored;
    lenient.always_allows_unhealthy = true;
    std::string change = "maxUnavailable: 1";
    if (stored.min_available && !stored.min_available->percent) {
      one_at_a_time.min_available->value = std::max(0, stored.min_available->value - 1);
      change = "minAvailable: " + one_at_a_time.min_available->ToString();
    } else {
      one_at_a_time.min_available.reset();
      one_at_a_time.max_unavailable = CountOrPercent{.value = 1};
    }
    for (const auto& [budget, words] : {std::pair(lenient, std::string("unhealthyPodEvictionPolicy: AlwaysAllow")),
                                        std::pair(one_at_a_time, change)}) {
      if (effort_.IsSpent()) break;
      Rehearsal rehearsal(baseline_);
      const DrainOutcome outcome = player_.Play(rehearsal, drill_, {.policies = {budget}});
      effort_.Charge(rehearsal);
      const auto is_by_it = [&](const BlockedEviction& each) {
        return each.budget && rehearsal.cluster().budgets()[*each.budget].meta.Key() == key;
      };
      if (std::ranges::none_of(outcome.blocked, is_by_it))
        return {{"budget", fmt::format("Set {} on budget {}{}.", words, key,
                                       words == "minAvailable: 0" ? ", which lets its last pod go down" : "")}};
    }
    return {};
  }

  const DrillPlayer& player_;
  Baseline& baseline_;
  const Drill& drill_;
  DrillFindings& findings_;
  Effort& effort_;
  FlatMap<OwnerId, Obstacle::Kind> after_taint_;  // What is still in a workload's way with the out-of-service taint.
};

}  // namespace

void FindDrillRemedies(const DrillPlayer& player, const Drill& drill, DrillFindings& findings, Effort& effort) {
  DrillRemedyFinder(player, drill, findings, effort).FindAll();
}

}  // namespace stowage
