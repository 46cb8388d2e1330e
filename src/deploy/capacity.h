#pragma once

#include <string>
#include <vector>

#include "deploy/replicas.h"

namespace stowage {

struct NodeCapacity {
  NodeId node{};
  int64_t existing = 0;
  int64_t capacity = 0;
  std::string limited_by;  // A resource, "DaemonSet", or the plugin that turns the next replica down.
  std::string reason;
  bool ruled_out = false;  // It is not meant for the workload: it would take no replica even if it were empty.
};

struct Capacity {
  std::vector<NodeCapacity> nodes;  // In order of id.
  int64_t total = 0;
  bool spans_nodes = false;  // A replica on one node can change another's room, so this is one split among several.
  bool cut_short = false;    // Counting stopped at limits::kReplicas, so at least this many fit.
  std::optional<AdmissionLimit> admission;  // Set where it makes `total` less than the sum of the nodes' capacities.
  std::optional<std::string> gang_refusal;  // Set where some replicas fit, but too few for their gang to start.

  void RefuseForGang(std::string why);
  // "cpu on 3 nodes, memory on 1 node", the commonest first. Nodes that are ruled out are counted apart, and last.
  std::string DescribeLimits() const;
};

// How many more replicas fit, without preempting. It leaves the cluster's pods as they were.
//
// Where resources and cores alone decide, this is arithmetic. Where a filter minds the other replicas on a node, each
// node is filled in a Trial. Where one minds those on other nodes too, the scheduler places them until one fails.
Capacity MeasureCapacity(Replicas& replicas);

// The parts that other counts share. `NodesOf` has a row for each node, with only `existing` filled in.
std::vector<NodeCapacity> NodesOf(const Replicas& replicas);
// Says why each node that turns down the replica with this index does so.
void NameLimits(Replicas& replicas, size_t index, std::vector<NodeCapacity>& nodes);

}  // namespace stowage
