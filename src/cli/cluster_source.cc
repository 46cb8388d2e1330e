#include "cli/cluster_source.h"

#include "cli/terminal.h"
#include "kube/list.h"

namespace stowage {

std::vector<Flag> ClusterSource::Flags() {
  return {{"--kubeconfig", &kubeconfig, "FILE", "The kubeconfig of the cluster. Default: as kubectl finds it"},
          {"--context", &context, "NAME", "The kubeconfig context to use"}};
}

Result<> ClusterSource::ReadInto(SnapshotBuilder& builder) const {
  Result<Access> access = FindAccess(*this);
  if (!access) return Fail("{}{}", access.error().message, kubeconfig.empty() ? "; or read files with -f" : "");
  ApiServer server(std::move(*access));
  const auto add = [&](Field object, const KindInfo& kind) {
    return builder.AddDocument(object, {kind.api_version, kind.kind});
  };
  STOWAGE_ASSIGN(const std::vector<std::string> warnings, ListCluster(server, add));
  PrintWarnings(warnings);
  return {};
}

}  // namespace stowage
