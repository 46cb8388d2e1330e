#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "decode/schema.h"
#include "model/snapshot.h"

// The changes that `schedule` makes to a cluster before it places the pending pods.
namespace stowage {

struct WhatIf {
  struct NewNodes {
    int64_t count = 0;
    std::string like;
  };

  std::vector<std::string> drain;  // Node names or label selectors.
  std::vector<NewNodes> add;
};

struct WhatIfResult {
  struct Unreplaced {
    Pod pod;
    std::string reason;
  };

  std::vector<std::string> unmanaged;  // Drained pods with no controller. They are made pending all the same.
  std::vector<Unreplaced> unreplaced;  // Drained pods that their controller would not replace. They are taken away.
  std::vector<std::string> warnings;
};

// Adds nodes with their daemons, then takes the drained nodes away and puts replacements in place of their other pods.
[[nodiscard]] Result<WhatIfResult> ApplyWhatIf(const WhatIf& what_if, const Schema& schema, Snapshot& snapshot);

}  // namespace stowage
