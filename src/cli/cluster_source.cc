#include "cli/cluster_source.h"

#include "cli/terminal.h"
#include "kube/list.h"
#include "kube/server_version.h"

namespace stowage {

std::vector<Flag> ClusterSource::Flags() {
  return {{"--kubeconfig", &kubeconfig, "FILE", "The kubeconfig of the cluster. Default: as kubectl finds it"},
          {"--context", &context, "NAME", "The kubeconfig context to use"},
          {"--as", &as_user, "USER", "The user or service account to impersonate"},
          {"--as-group", &as_groups, "GROUP", "A group to impersonate with it. Repeatable"}};
}

Result<> ClusterSource::ReadInto(SnapshotBuilder& builder) const {
  Result<RestConfig> rest_config = LoadRestConfig(*this);
  if (!rest_config)
    return Fail("{}{}", rest_config.error().message, kubeconfig.empty() ? "; or read files with -f" : "");
  ApiServer server(std::move(*rest_config));
  ObjectDecoder decoder = ObjectDecoder::ForServer(builder.schema());
  decoder.KeepDisabledFields();
  const auto add = [&](Field object, const KindInfo& kind) {
    return decoder.Decode(object, kind).map([&](Object decoded) { builder.Add(std::move(decoded)); });
  };
  const SnapshotBuilder empty = builder;
  STOWAGE_ASSIGN(const std::vector<std::string> warnings,
                 ListCluster(server, empty.schema(), add, [&] { builder = empty; }));
  builder.OfferVersion(AskVersion(server), VersionSource::kServer);
  PrintWarnings(warnings);
  PrintWarnings(decoder.TakeWarnings());
  return {};
}

}  // namespace stowage
