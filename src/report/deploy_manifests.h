#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "controllers/workload_template.h"

namespace stowage {

// The objects to create for one planned replica, in YAML's flow style: a StatefulSet's new claims, and then the pod.
//
// The pod is bound by its nodeName and carries its allocation. One whose volumes wait for a scheduler is held to its
// node by affinity instead, since a pod that is bound from the start would never get them.
std::vector<std::string> ManifestsFor(const Cluster& cluster, const WorkloadTemplate& workload_template, PodId pod);

}  // namespace stowage
