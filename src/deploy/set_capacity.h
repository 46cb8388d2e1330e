#pragma once

#include <span>

#include "deploy/capacity.h"

namespace stowage {

// A set is every workload's own number of replicas, on top of those that run.
struct SetCapacity {
  int64_t sets = 0;
  Capacity together;            // The replicas of the whole sets. The limits are those of the replica that failed.
  size_t stopped_by = 0;        // The workload of that replica.
  int64_t placed_of_next = 0;   // How many of its replicas did fit in the set that failed.
  std::vector<Capacity> alone;  // Each workload with the cluster to itself.
};

// A workload that is scaled to zero still counts once.
int64_t ReplicasInSet(const WorkloadTemplate& workload_template);

// The scheduler places one set after another, the largest pods of each first, until one does not fit whole.
SetCapacity MeasureSets(std::span<Replicas> workloads);

}  // namespace stowage
