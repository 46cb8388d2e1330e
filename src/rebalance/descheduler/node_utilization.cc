// The descheduler's LowNodeUtilization and HighNodeUtilization, and Koordinator's LowNodeLoad.

#include <algorithm>

#include "rebalance/descheduler/plugins.h"

namespace stowage {
namespace {

// Why the plugin passes over a pod for these destinations, or nothing.
std::optional<std::string> WhyUnwelcome(DeschedulerPlugin& plugin, PodId pod, const NodeMask& destinations) {
  const Cluster& cluster = plugin.cluster();
  Utilization& utilization = plugin.utilization();
  const std::optional<Amounts> share = utilization.usage().ShareOf(pod);
  if (const std::optional<NodeLoadArgs>& load = utilization.args().load) {
    NodeMask roomy = destinations;
    for (const NodeId node : destinations) {
      if (share && utilization.classifier().Overflow(node, &*share)) roomy.Remove(node);
    }
    if (!load->node_fit || NodeFit(cluster, pod, roomy)) return std::nullopt;
    return "it fits no underutilized node (nodeFit)";
  }
  if (!share) return kUnmeasured;
  const Tolerations& tolerations = *cluster.pod(pod).spec->tolerations;
  for (const NodeId node : destinations) {
    const std::vector<Taint>& taints = cluster.nodes()[node].taints;
    if (taints.size() <= tolerations.size() &&
        std::ranges::all_of(taints, [&](const Taint& taint) { return Tolerates(tolerations, taint); })) {
      return std::nullopt;
    }
  }
  return "it tolerates none of the destinations";
}

// Evicts for as long as the destinations' pooled room lasts, wherever the pods may land.
void EvictIntoPool(DeschedulerPlugin& plugin, const std::vector<NodeId>& sources, const NodeMask& destinations) {
  Utilization& utilization = plugin.utilization();
  NodeClassifier& classifier = utilization.classifier();
  const size_t tracked = utilization.usage().resources().size();
  std::vector<__int128_t> room(tracked);
  for (const NodeId node : destinations) {
    for (size_t i = 0; i < tracked; ++i) room[i] += classifier.Ceiling(node, i) - classifier.UsedBefore(node, i);
  }
  const auto must_lose_more = [&](NodeId node) {
    for (size_t i = 0; i < tracked; ++i) {
      if (classifier.Used(node, i) > classifier.Ceiling(node, i)) return true;
    }
    return !classifier.has_target();
  };
  for (const NodeId node : sources) {
    const std::string reason = utilization.EvictionReason(node);
    for (const auto& [pod, keys] : utilization.RankedPodsOn(node)) {
      if (plugin.pass().IsCancelled()) return;
      if (!must_lose_more(node)) break;
      std::optional<std::string> refusal = utilization.WhyAtLimit(node);
      if (std::ranges::min(room) <= 0) refusal = "the destinations have no room left";
      if (!refusal) refusal = utilization.args().WhyExempt(plugin.cluster().pod(pod));
      if (!refusal) refusal = WhyUnwelcome(plugin, pod, destinations);
      if (refusal) {
        plugin.plan().RecordKept(plugin.context(), pod, std::move(*refusal));
      } else if (plugin.Evict(pod, reason)) {
        const Amounts share = utilization.usage().ShareOf(pod).value_or(Amounts(tracked));
        for (size_t i = 0; i < tracked; ++i) room[i] -= share[i];
      }
    }
  }
}

}  // namespace

void Deschedule(DeschedulerPlugin& plugin, const LowNodeUtilizationArgs& args) {
  Utilization& utilization = plugin.utilization();
  const NodeClassifier& classifier = utilization.classifier();
  // The descheduler gives up if one node has no figures. Koordinator does without that node.
  std::optional<std::string> idle = utilization.DescribeUnmeasured();
  if (idle && args.load && classifier.nodes().Any()) {
    plugin.plan().Note(utilization.UnmeasuredNote(*idle));
    idle.reset();
  }
  if (!idle && classifier.over().None()) idle = "no node is over its target";
  if (!idle) idle = utilization.WhyTooFewUnderutilized();
  if (idle) return plugin.plan().Note(utilization.IdleNote(*idle));
  EvictIntoPool(plugin, utilization.OverutilizedSources(), classifier.under());
}

void Deschedule(DeschedulerPlugin& plugin, const HighNodeUtilizationArgs& /*args*/) {
  Utilization& utilization = plugin.utilization();
  const NodeClassifier& classifier = utilization.classifier();
  const NodeMask destinations = classifier.nodes() - classifier.under() - plugin.cluster().nodes().cordoned();
  std::optional<std::string> idle = utilization.WhyTooFewUnderutilized();
  if (!idle && destinations.None()) idle = "every schedulable node is underutilized";
  if (idle) return plugin.plan().Note(utilization.IdleNote(*idle));
  EvictIntoPool(plugin, classifier.BySize(classifier.under()), destinations);
}

}  // namespace stowage
