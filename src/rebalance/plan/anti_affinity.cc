#include "rebalance/plan/anti_affinity.h"

#include <fmt/format.h>

namespace stowage {

std::optional<std::string> DescribeAntiAffinityClash(const Pass& pass, const PodScope& scope, PodId pod,
                                                     const AntiAffinityReading& reading) {
  const Cluster& cluster = pass.cluster();
  const NodeId home = *cluster.NodeOf(pod);
  for (const AffinityTerm& term : cluster.pod(pod).spec->affinity) {
    if (term.kind != AffinityTerm::Kind::kRequiredAnti) continue;
    const Topology& topology = cluster.nodes().TopologyOf(term.topology_key);
    const auto is_near = [&](NodeId node) {
      if (!topology.labelled().Has(home)) return node == home && reading.minds_unlabelled_node;
      return topology.labelled().Has(node) && topology.DomainOf(node) == topology.DomainOf(home);
    };
    for (const ClassId id : cluster.classes().Candidates(term.pods)) {
      const PodClass& other = cluster.classes()[id];
      if (other.placed.empty() || !reading.selects(term, other) || !scope.Covers(cluster.pod(other.placed[0].pod)))
        continue;
      for (const auto& [rival, node] : other.placed) {
        if (is_near(node) && rival != pod && pass.nodes().Has(node) && !pass.progress().WasEvicted(rival))
          return fmt::format("shares its {} with {}", term.topology_key, cluster.pod(rival).meta.Key());
      }
    }
  }
  return std::nullopt;
}

}  // namespace stowage
