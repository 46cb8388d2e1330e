#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/snapshot.h"

namespace stowage {

struct WhatIf {
  std::vector<std::string> drain;  // Node names or label selectors.
  int64_t add_nodes = 0;
  std::string like;
};

// Adds nodes with their daemons, then takes the drained nodes away and makes their other pods pending again.
// Returns those of them that have no controller, which in a real loss would not come back.
[[nodiscard]] Result<std::vector<std::string>> ApplyWhatIf(const WhatIf& what_if, Snapshot& snapshot);

// A new, healthy node like `model`, under the first free name of the form MODEL-new-N.
Node CopyOfNode(const Node& model, const std::function<bool(const std::string&)>& is_taken, size_t first_number = 1);

// What describes `model` besides its Node, for `copy`: volume limits, devices, CPU topology and local storage.
std::vector<Object> CopiesOfNodeObjects(const Catalog& catalog, const Node& model, const Node& copy);

// A DaemonSet's pod or a static one: it comes and goes with its node.
bool BelongsToItsNode(const Pod& pod);

}  // namespace stowage
