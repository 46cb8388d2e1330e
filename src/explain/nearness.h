#pragma once

#include <span>
#include <vector>

#include "schedule/scheduler.h"

namespace stowage {

// The nodes that no eviction or placement could open to the pod.
NodeMask UnresolvableNodes(const Diagnosis& diagnosis);

// The part of each request that the node does not have free, summed.
double MissingShare(const Cluster& cluster, std::span<const PodResources::Amount> needs, NodeId node);

// All nodes, those that come closest to taking the pod first: fewest fixed obstacles, then fewest obstacles of any
// kind, then the smallest share of its requests missing.
std::vector<NodeId> NodesByNearness(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis);

}  // namespace stowage
