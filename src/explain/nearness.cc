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

double MissingShare(const Cluster& cluster, std::span<const PodResources::Amount> needs, NodeId node) {
  double missing = 0;
  for (const PodResources::Amount& need : needs) {
    const int64_t free = cluster.resources()[need.resource].Free(node);
    missing += std::max(0.0, 1 - static_cast<double>(free) / static_cast<double>(need.requested));
  }
  return missing;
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
  const std::vector<PodResources::Amount> needs =
      scheduler.ProfileOf(pod).framework->CountedResources(cluster.ClassOf(pod));
  std::vector<NodeId> nodes;
  for (const NodeId node : cluster.nodes().all()) {
    nodes.push_back(node);
    distances[node].missing_share = MissingShare(cluster, needs, node);
    for (const PodResources::Amount& need : needs) {
      if (cluster.resources()[need.resource].Allocatable(node) < need.requested)
        ++distances[node].resources_beyond_capacity;
    }
  }
  std::ranges::stable_sort(nodes, std::less(), [&](NodeId node) { return distances[node]; });
  return nodes;
}

}  // namespace stowage
