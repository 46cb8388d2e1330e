#pragma once

#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"

namespace stowage {

// Adds nodes for a workload's pending pods as an autoscaler would, for as long as that helps.
// Returns the one of `input_nodes` that each is like.
std::vector<NodeId> GrowFor(Rehearsal& rehearsal, OwnerId workload, const NodeMask& input_nodes);

// "add 2 nodes like a and 1 node like b". Nodes of one size and zone are counted together.
std::string DescribeNewNodes(const Cluster& cluster, const std::vector<NodeId>& models);

}  // namespace stowage
