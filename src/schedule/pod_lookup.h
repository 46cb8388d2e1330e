#pragma once

#include <span>
#include <vector>

#include "base/result.h"
#include "cluster/cluster.h"
#include "controllers/workload_name.h"

namespace stowage {

// The pod that a person means by "namespace/name", or by a name that only one namespace has.
[[nodiscard]] Result<PodId> LookUpPod(const Cluster& cluster, std::string_view name);

// That pod, else the unfinished pods of the workload of that name. `ns`, unless it is empty, is for a name with none.
[[nodiscard]] Result<std::vector<PodId>> LookUpPods(const Cluster& cluster, std::string_view name, std::string_view ns);

struct WorkloadPods {
  WorkloadName workload;
  std::vector<PodId> pods;
};

// The workloads are in the order of their first pods.
std::vector<WorkloadPods> GroupByWorkload(const Cluster& cluster, std::span<const PodId> pods);

}  // namespace stowage
