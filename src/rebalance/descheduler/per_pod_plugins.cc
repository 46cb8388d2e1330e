// The descheduler's plugins that judge each pod on its own.

#include "base/text.h"
#include "rebalance/descheduler/plugins.h"
#include "rebalance/plan/anti_affinity.h"
#include "rebalance/plan/node_preferences.h"

namespace stowage {

void Deschedule(DeschedulerPlugin& plugin, const NodeTaintsArgs& args) {
  const Cluster& cluster = plugin.cluster();
  plugin.EvictRunning(args.scope, [&](PodId pod) {
    return args.EvictionReason(cluster.pod(pod), cluster.nodes()[*cluster.NodeOf(pod)]);
  });
}

void Deschedule(DeschedulerPlugin& plugin, const NodeAffinityArgs& args) {
  const Cluster& cluster = plugin.cluster();
  NodePreferences preferences(plugin.pass());
  plugin.EvictRunning(args.scope, [&](PodId pod) {
    const std::optional<std::string> reason = preferences.EvictionReason(args, cluster.pod(pod), *cluster.NodeOf(pod));
    return reason && NodeFit(cluster, pod, plugin.pass().nodes()) ? reason : std::nullopt;
  });
}

void Deschedule(DeschedulerPlugin& plugin, const PodAntiAffinityArgs& args) {
  const auto selects = [](const AffinityTerm& term, const PodClass& other) {  // It ignores namespaceSelector.
    return Contains(term.pods.namespaces, other.ns) && term.pods.labels.Matches(other.labels);
  };
  const AntiAffinityReading reading{.selects = selects, .minds_unlabelled_node = true};
  plugin.EvictRunning(args.scope,
                      [&](PodId pod) { return DescribeAntiAffinityClash(plugin.pass(), args.scope, pod, reading); });
}

void Deschedule(DeschedulerPlugin& plugin, const RemovalArgs& args) {
  const Cluster& cluster = plugin.cluster();
  const Time now = plugin.pass().options().now;
  plugin.EvictEach(
      [&](PodId pod) {
        return args.scope.Covers(cluster.pod(pod)) ? args.EvictionReason(cluster.pod(pod), now) : std::nullopt;
      },
      [&](std::vector<PodId>& pods) { args.Prioritize(cluster, now, pods); });
}

}  // namespace stowage
