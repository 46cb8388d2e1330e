#pragma once

#include <span>
#include <vector>

#include "plugins/devices/groups/request_tree.h"

namespace stowage {

// The most groups that one search tries. Fitting amounts to devices is bin packing, so some requests have no quick
// answer.
inline constexpr int32_t kMostSearchSteps = 20'000;

enum class GroupFit { kFits, kDoesNotFit, kPastBound };

struct GroupMapping {
  GroupFit fit = GroupFit::kDoesNotFit;
  std::vector<size_t> targets;  // The node's leaf for each leaf of the request.
};

// Maps each group of a request to a group of a node, backtracking until all fit. It tries first the groups that the
// pod has a part of, then those that would be fullest. `used` and `held` have an entry for each of the node's leaves:
// how much is taken, and whether the pod's other containers are on it.
GroupMapping SearchGroups(const RequestTree& request, const GroupTree& node, std::span<const int64_t> used,
                          const std::vector<bool>& held);

}  // namespace stowage
