#include "explain/explanation.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/replacement.h"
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
  if (diagnosis.pre_filter_message) return;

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
  explanation.fixes = FindFixes(scheduler, pod, diagnosis, by_nearness);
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

}  // namespace

Explanation Explain(Scheduler& scheduler, PodId pod) {
  Cluster& cluster = scheduler.cluster();
  Explanation explanation{.pod = pod};
  Trial trial(cluster);
  if (!cluster.IsPending(pod)) {
    if (cluster.NodeOf(pod)) trial.Unplace(pod);
    pod = AddReplacement(scheduler, trial, explanation);
  }
  explanation.skipped = scheduler.WhySkipped(cluster.ClassOf(pod));
  if (explanation.skipped) return explanation;

  explanation.diagnosis = scheduler.Diagnose(pod);
  explanation.decision = scheduler.Decide(pod);
  explanation.scores =
      scheduler.ProfileOf(pod).framework->ScoreByPlugin(cluster.ClassOf(pod), explanation.diagnosis.feasible);
  if (explanation.diagnosis.feasible.None()) ExplainFailure(scheduler, pod, explanation);
  return explanation;
}

std::vector<Explanation> ExplainEachClass(Scheduler& scheduler, const std::vector<PodMessage>& pods) {
  std::vector<Explanation> explanations;
  FlatSet<ClassId> explained;
  for (const PodMessage& each : pods) {
    if (explained.insert(scheduler.cluster().ClassOf(each.pod).id).second)
      explanations.push_back(Explain(scheduler, each.pod));
  }
  return explanations;
}

}  // namespace stowage
