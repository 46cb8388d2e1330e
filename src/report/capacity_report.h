#pragma once

#include <optional>
#include <span>

#include "deploy/idle_node.h"
#include "deploy/set_capacity.h"
#include "report/output.h"

namespace stowage {

// What `capacity` found. There may be no workload, where only the idle node was asked for.
struct CapacityFindings {
  std::span<const Replicas> workloads;
  std::optional<Capacity> single;
  std::optional<SetCapacity> sets;
  bool seeks_idle_node = false;
  std::optional<IdleNode> most_idle;
  std::string pool_label;
};

// A row for each node of a small cluster, and otherwise for each pool. `added` is null where nothing is deployed.
void PrintNodeCapacities(const Cluster& cluster, const Capacity& capacity,
                         const IdVector<NodeId, std::vector<PodId>>* added, std::string_view pool_label, Output& out);

void ReportCapacity(const Cluster& cluster, const CapacityFindings& findings, Output& out);

// The members of one entry of `nodes`, which `deploy` adds to.
void WriteNodeCapacity(const Cluster& cluster, const NodeCapacity& row, JsonWriter& json);
// For people: "cpu", or "NodePorts: host port 80/TCP is taken".
std::string DescribeLimit(const NodeCapacity& row);

}  // namespace stowage
