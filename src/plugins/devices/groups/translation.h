#pragma once

#include <span>
#include <vector>

#include "plugins/devices/groups/group_layout.h"
#include "plugins/devices/groups/group_request.h"
#include "plugins/devices/groups/request_tree.h"

namespace stowage {

// Which groups a container's counted GPUs are to share: for each GPU, a placeholder at each of the node's levels.
// Empty where they need share none.
using GpuTies = std::vector<std::vector<int32_t>>;

// A count is spelt out card by card, so one that is out of all reach must be refused first.
bool CountsAreWithinReach(const GroupRequest& request, const GroupLayout& layout);

// For each container, the ties of the closest-linked cards that are free on this node.
std::vector<GpuTies> ClosestTies(const GroupRequest& request, const GroupLayout& layout, std::span<const int64_t> used);

// A pod's requests, with its GPU counts spelt out, at the depth of a node's groups.
struct Translation {
  // `ties` has an entry for each container.
  Translation(const GroupRequest& request, std::span<const std::string> gpu_levels, std::span<const GpuTies> ties);

  // What must hold at once: first the requests of all the containers that run together, then each other one's.
  std::vector<RequestTree> phases;
};

}  // namespace stowage
