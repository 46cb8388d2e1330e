#include "explain/nearness.h"

#include <algorithm>

namespace stowage {

NodeMask UnresolvableNodes(const Diagnosis& diagnosis) {
  NodeMask unresolvable(diagnosis.feasible.capacity());
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.resolvable_by == ResolvableBy::kNothing) unresolvable |= rejection.nodes;
  }
  return unresolvable;
}

std::vector<NodeId> NodesByNearness(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis) {
  struct Distance {
    int fixed_obstacles = 0;
    int other_obstacles = 0;
    int resources_beyond_capacity = 0;
    double missing_share = 0;

    auto operator<=>(const Distance&) const = default;
  };
  const Cluster& cluster = scheduler.cluster();
  IdVector<NodeId, Distance> distances(cluster.nodes().capacity());
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.resolvable_by == ResolvableBy::kFreeResources) continue;
    for (const NodeId node : rejection.nodes) {
      ++(rejection.resolvable_by == ResolvableBy::kNothing ? distances[node].fixed_obstacles
                                                           : distances[node].other_obstacles);
    }
  }
  for (const PodResources::Amount& need : scheduler.ProfileOf(pod).framework->CountedResources(cluster.ClassOf(pod))) {
    const ResourceColumn& column = cluster.resources()[need.resource];
    for (const NodeId node : cluster.nodes().all()) {
      const double free_share = static_cast<double>(column.Free(node)) / static_cast<double>(need.requested);
      distances[node].missing_share += std::max(0.0, 1 - free_share);
      distances[node].resources_beyond_capacity += column.Allocatable(node) < need.requested ? 1 : 0;
    }
  }
  std::vector<NodeId> nodes;
  for (const NodeId node : cluster.nodes().all()) nodes.push_back(node);
  std::ranges::stable_sort(nodes, std::less(), [&](NodeId node) { return distances[node]; });
  return nodes;
}

}  // namespace stowage
