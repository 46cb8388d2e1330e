#include "plugins/node/taint_toleration.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

TaintToleration::TaintToleration(const PluginContext& context)
    : nodes_(context.cluster.nodes()),
      names_taints_(!context.features.hides_untolerated_taints),
      matches_(context.cluster),
      normalizer_(context.cluster.fast_paths()) {}

const TaintToleration::Untolerated& TaintToleration::Match(const PodClass& pod) {
  return matches_.Get(pod.spec->tolerations, nodes_.epoch(), [&] {
    Untolerated untolerated{.barred = nodes_.Barred(*pod.spec->tolerations)};
    for (const auto& [taint, nodes] : nodes_.taints()) {
      if (!taint.BarsScheduling() && !Tolerates(*pod.spec->tolerations, taint))
        untolerated.discouraged.push_back(&nodes);
    }
    return untolerated;
  });
}

void TaintToleration::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (nodes_.taints().empty()) return;
  const NodeMask& barred = Match(pod).barred;
  if (!names_taints_ || !feasible.records_reasons())
    return feasible.Reject(barred, {"node(s) had untolerated taint(s)"});
  for (const NodeId node : (barred & feasible.nodes())) {
    const Taint& first = *std::ranges::find_if(nodes_[node].taints, [&](const Taint& taint) {
      return taint.BarsScheduling() && !Tolerates(*pod.spec->tolerations, taint);
    });
    feasible.Reject(node, {fmt::format("node(s) had untolerated taint {{{}: {}}}", first.key, first.value)});
  }
}

std::string TaintToleration::ExplainRejection(const PodClass& pod, NodeId node) {
  std::vector<std::string> taints;
  for (const Taint& taint : nodes_[node].taints) {
    if (taint.BarsScheduling() && !Tolerates(*pod.spec->tolerations, taint)) taints.push_back(taint.ToString());
  }
  return "untolerated taint " + Join(taints, ", ");
}

void TaintToleration::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (nodes_.taints().empty()) return scores.AddToAll(kMaxScore);
  normalizer_.Reset(nodes);
  for (const NodeMask* tainted : Match(pod).discouraged) normalizer_.Add(*tainted, 1);
  normalizer_.AwardInProportion(scores, true);
}

}  // namespace stowage
