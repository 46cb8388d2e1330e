#pragma once

#include <optional>

#include "cluster/cluster.h"

// The devices of dynamic resource allocation as one more resource, for the compact model. A count knows no selectors or
// constraints, so it may allow too much, but never too little.
namespace stowage {

// Whether devices may serve this extended resource, so that a node need not list it.
bool IsBackedByDevices(const Cluster& cluster, ResourceId resource);

// The whole devices that the pod takes for itself. Nothing where a count cannot tell, as for a shared claim.
std::optional<int64_t> DevicesTakenBy(const Cluster& cluster, const PodClass& pod);

// The free devices of each node. Nothing for one whose devices are divided, shared with other nodes, or served by a
// device plugin.
IdVector<NodeId, std::optional<int64_t>> FreeDevices(const Cluster& cluster);

}  // namespace stowage
