#pragma once

#include "base/result.h"
#include "cluster/cluster.h"

namespace stowage {

// The pod that a person means by "namespace/name", or by a name that only one namespace has.
[[nodiscard]] Result<PodId> LookUpPod(const Cluster& cluster, std::string_view name);

}  // namespace stowage
