#pragma once

#include "framework/pre_bind.h"
#include "plugins/volumes/volume_allocation.h"

namespace stowage {

// Binds each assumed volume to its claim, or tells the provisioner the node, and waits for the volume controller to
// finish. The cluster must outlive the work.
PreBindWork BindVolumes(const Cluster& cluster, const VolumeAllocation& allocation, const std::string& node);

}  // namespace stowage
