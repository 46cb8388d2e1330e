#pragma once

#include <string_view>
#include <vector>

#include "cluster/pod_class.h"
#include "plugins/cpus/node_cores.h"

// What a pod asks of a node's cores.
namespace stowage {

// By our annotation, or else by Koordinator's LSE or LSR class with a CPU request.
bool AsksForPin(const PodClass& pod);
// The pod's CPU request without its overhead, which the runtime spends outside the containers.
int64_t PinnedMillicores(const PodClass& pod);
inline int64_t RequestedMemory(const PodClass& pod) { return pod.resources.Of(ResourceId::kMemory).requested; }

// The sets of whole cores that a kubelet with this policy must each find in one NUMA node. Only the containers of a
// Guaranteed pod that ask for whole CPUs have any.
std::vector<int64_t> AlignedCores(const PodSpec& spec, NumaPolicy policy);

}  // namespace stowage
