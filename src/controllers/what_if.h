#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "decode/schema.h"
#include "model/snapshot.h"

namespace stowage {

struct WhatIf {
  std::vector<std::string> drain;  // Node names or label selectors.
  int64_t add_nodes = 0;
  std::string like;
};

// Adds nodes with their daemons, then takes the drained nodes away and makes their other pods pending again.
// Returns those of them that have no controller, which in a real loss would not come back.
[[nodiscard]] Result<std::vector<std::string>> ApplyWhatIf(const WhatIf& what_if, const Schema& schema,
                                                           Snapshot& snapshot);

}  // namespace stowage
