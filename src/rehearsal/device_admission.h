#pragma once

#include <optional>

#include "cluster/cluster.h"
#include "rehearsal/release.h"

namespace stowage {

// What the API server has, or may have, against a claim, a template, a DeviceClass or a DeviceTaintRule, whether or not
// any pod uses it. A rule that may evict pods is in doubt too. The release's Namespaces must be in `cluster` already.
std::optional<RefusedObject> JudgeDeviceObject(const Release::Other& applied, const Cluster& cluster);

}  // namespace stowage
