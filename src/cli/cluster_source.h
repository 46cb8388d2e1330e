#pragma once

#include <vector>

#include "cli/command.h"
#include "controllers/snapshot_builder.h"
#include "kube/kubeconfig.h"

namespace stowage {

// The flags that name a cluster, and reading all of it.
struct ClusterSource : ClusterChoice {
  std::vector<Flag> Flags();
  // The builder must be empty, with its features deferred.
  [[nodiscard]] Result<> ReadInto(SnapshotBuilder& builder) const;
};

}  // namespace stowage
