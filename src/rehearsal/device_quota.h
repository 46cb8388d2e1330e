#pragma once

#include <optional>

#include "cluster/cluster.h"
#include "controllers/quota.h"

// What a ResourceQuota makes of the extended resources that a DeviceClass serves.
namespace stowage {

Quotas::DeviceNames DeviceQuotaNamesOf(const Cluster& cluster);

// That of the claim which the scheduler makes for the pod's extended resources. Nothing if it needs none on this node.
std::optional<Quotas::Charge> ChargeOfExtendedResources(const Quotas& quotas, const Cluster& cluster, PodId pod,
                                                        NodeId node);

}  // namespace stowage
