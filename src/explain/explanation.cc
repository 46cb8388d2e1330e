#include "explain/explanation.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/replacement.h"
#include "explain/brief_cause.h"
#include "explain/nearness.h"
#include "plugins/volumes/unready_claims.h"

namespace stowage {
namespace {

NearMiss DescribeMiss(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis, NodeId node) {
  NearMiss miss{.node = node};
  const auto add = [&](std::string text) {
    if (!Contains(miss.shortfalls, text)) miss.shortfalls.push_back(std::move(text));
  };
  const std::vector<EnabledPlugin<FilterPlugin>>& filters = scheduler.ProfileOf(pod).framework->plugins().filters;
  for (const Rejection& rejection : std::span(diagnosis.rejections).subspan(diagnosis.pre_filter_rejections)) {
    if (!rejection.nodes.Has(node)) continue;
    FilterPlugin& filter = *std::ranges::find(filters, rejection.plugin, &EnabledPlugin<FilterPlugin>::name)->plugin;
    const std::string exact = filter.ExplainRejection(scheduler.cluster().ClassOf(pod), node);
    for (const std::string_view part : Split(exact.empty() ? rejection.reason : exact, "; ")) add(std::string(part));
  }
  if (miss.shortfalls.empty()) add("does not pass the profile's preFilter plugins");
  return miss;
}

void ExplainFailure(Scheduler& scheduler, PodId pod, Explanation& explanation) {
  constexpr size_t kNearestShown = 5;
  const Diagnosis& diagnosis = explanation.diagnosis;
  explanation.unresolvable = UnresolvableNodes(diagnosis);
  explanation.causes = ExplainUnreadyClaims(scheduler.cluster().ClassOf(pod), scheduler.cluster().objects());
  explanation.brief_cause = BriefCause(scheduler, pod, diagnosis);
  if (diagnosis.pre_filter_message) return;
  explanation.too_large = WhyTooLarge(scheduler, pod, diagnosis);

  const std::vector<NodeId> by_nearness = NodesByNearness(scheduler, pod, diagnosis);
  const bool has_own_pool = !scheduler.cluster().nodes().all().IsSubsetOf(explanation.unresolvable);
  {
    Trial trial(scheduler.cluster());
    scheduler.PlaceNominees(trial, pod, scheduler.cluster().nodes().all());
    for (const NodeId node : std::span(by_nearness).first(std::min(kNearestShown, by_nearness.size()))) {
      if (has_own_pool && explanation.unresolvable.Has(node)) break;
      explanation.nearest.push_back(DescribeMiss(scheduler, pod, diagnosis, node));
    }
  }
  // What lets one member fit does not start its gang.
  if (!explanation.gang) explanation.fixes = FindFixes(scheduler, pod, diagnosis, by_nearness);
}

// Where nothing would replace the pod, a copy of it still shows where it would fit.
PodId AddReplacement(const Scheduler& scheduler, Trial& trial, Explanation& explanation) {
  const Pod& pod = trial.cluster().pod(explanation.pod);
  const ReplacementModel model(trial.cluster().objects(), scheduler.schema());
  auto replacement = model.For(pod);
  if (!replacement) {
    explanation.not_replaced = replacement.error().reason;
    replacement = model.CopyOf(pod);
  }
  explanation.unknown_landing = replacement->unknown_landing;
  for (Object& object : replacement->objects) trial.SetObject(std::move(object));
  return trial.AddPod(std::move(replacement->pod));
}

Decision DecisionWithGang(const GangVerdict& verdict, PodId pod) {
  const GangVerdict::Landing* landing = FindOrNull(verdict.landings, pod);
  if (!landing) return {};
  const GangPlacement& placement = verdict.placement;
  const Decision::Kind kind = placement.victims.empty()  ? Decision::Kind::kFits
                              : placement.awaits_victims ? Decision::Kind::kAwaitsVictims
                                                         : Decision::Kind::kPreempts;
  return {kind, landing->node, landing->allocation, placement.victims, placement.broken_budgets};
}

// A member may fit only beside the others, as by affinity to them.
void PlaceFellowMembers(Trial& trial, const GangVerdict& verdict, PodId pod) {
  for (const auto& [member, landing] : verdict.landings) {
    if (member != pod) trial.Place(member, landing.node, landing.allocation);
  }
}

}  // namespace

Explanation Explain(Scheduler& scheduler, PodId pod, GangVerdicts* verdicts) {
  Cluster& cluster = scheduler.cluster();
  Explanation explanation{.pod = pod};
  Trial trial(cluster);
  if (!cluster.IsPending(pod)) {
    if (cluster.NodeOf(pod)) trial.Unplace(pod);
    pod = AddReplacement(scheduler, trial, explanation);
  }
  explanation.skipped = scheduler.WhySkipped(cluster.ClassOf(pod));
  if (explanation.skipped) return explanation;

  if (const std::optional<Gang> gang = GangOf(cluster, pod)) {
    // A replacement exists only in this Trial, so its gang's verdict serves no other pod.
    auto& verdict = verdicts && pod == explanation.pod ? (*verdicts)[gang->Key()] : explanation.gang;
    if (!verdict) verdict = std::make_shared<const GangVerdict>(JudgeGang(scheduler, *gang));
    explanation.gang = verdict;
    explanation.skipped = verdict->waits;
    if (explanation.skipped) return explanation;
  }

  explanation.diagnosis = scheduler.Diagnose(pod);
  explanation.decision = explanation.gang ? DecisionWithGang(*explanation.gang, pod) : scheduler.Decide(pod);
  if (explanation.gang && explanation.decision.kind == Decision::Kind::kFits &&
      !explanation.diagnosis.feasible.Has(explanation.decision.node)) {
    PlaceFellowMembers(trial, *explanation.gang, pod);
    explanation.diagnosis = scheduler.Diagnose(pod);
  }
  explanation.scores =
      scheduler.ProfileOf(pod).framework->ScoreByPlugin(cluster.ClassOf(pod), explanation.diagnosis.feasible);
  if (explanation.diagnosis.feasible.None()) ExplainFailure(scheduler, pod, explanation);
  return explanation;
}

std::vector<Explanation> ExplainEachClass(Scheduler& scheduler, const std::vector<PodMessage>& pods) {
  std::vector<Explanation> explanations;
  FlatSet<ClassId> explained;
  GangVerdicts verdicts;
  for (const PodMessage& each : pods) {
    if (explained.insert(scheduler.cluster().ClassOf(each.pod).id).second)
      explanations.push_back(Explain(scheduler, each.pod, &verdicts));
  }
  return explanations;
}

}  // namespace stowage
