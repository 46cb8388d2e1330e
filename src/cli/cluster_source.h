#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "formats/snapshot_builder.h"

namespace stowage {

// The flags that name a cluster, and reading all of it.
struct ClusterSource {
  std::string kubeconfig;
  std::string context;

  std::vector<Flag> Flags();
  [[nodiscard]] Result<> ReadInto(SnapshotBuilder& builder) const;
};

}  // namespace stowage
