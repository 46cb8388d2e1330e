#pragma once

#include <string>

#include "plugins/devices/groups/device_info.h"

// When a pod's requests fit a node's groups, written out plainly on names and sharing no code with the allocator.
namespace stowage::test {

// The first rule that the containers' `allocate_from` breaks, or nothing. Requests that are not mapped are passed over.
std::string BrokenRule(const NodeDeviceInfo& node, const std::vector<ContainerDeviceInfo>& containers);

// By trying every mapping.
bool SomeMappingFits(const NodeDeviceInfo& node, const std::vector<ContainerDeviceInfo>& containers);

}  // namespace stowage::test
