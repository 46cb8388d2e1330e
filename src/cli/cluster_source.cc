#include "cli/cluster_source.h"

namespace stowage {

std::vector<Flag> ClusterSource::Flags() {
  return {{"--kubeconfig", &kubeconfig, "FILE", "The kubeconfig of the cluster. Default: as kubectl finds it"},
          {"--context", &context, "NAME", "The kubeconfig context to use"}};
}

Result<> ClusterSource::ReadInto(SnapshotBuilder& /*builder*/) const { return Fail("name the input with -f"); }

}  // namespace stowage
