#pragma once

#include <functional>
#include <string>
#include <vector>

#include "controllers/what_if.h"

// How many nodes it takes to place every pod.
namespace stowage {

// The nodes to copy for `like`. A selector gives one node for each zone, pool and size that it matches. A node's name
// gives that node, and one of its pool and size in each other zone.
[[nodiscard]] Result<std::vector<std::string>> ModelsForGrowth(const std::vector<Node>& nodes,
                                                               const std::vector<std::string>& like);

// Schedules with these nodes added, and counts the pods that end without a node.
using CountHomeless = std::function<Result<size_t>(const std::vector<WhatIf::NewNodes>&)>;

// Copies of `models` that leave as few pods without a node as any number would, and of which none can be spared.
// Models that need no copy are left out.
[[nodiscard]] Result<std::vector<WhatIf::NewNodes>> FewestNewNodes(const std::vector<std::string>& models,
                                                                   const CountHomeless& count_homeless);

}  // namespace stowage
