#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "kube/rest_config.h"

namespace stowage {

// The flags that choose a cluster, and whom to act as there. Any may be empty.
struct ClusterChoice {
  std::string kubeconfig;
  std::string context;
  std::string as_user;
  std::vector<std::string> as_groups;
};

// Looks where kubectl does: the named file, else the files of $KUBECONFIG, else ~/.kube/config, else the service
// account of the pod that we run in.
[[nodiscard]] Result<RestConfig> LoadRestConfig(const ClusterChoice& choice);

// Merges `files`: the first to define a name, or a current context, wins.
[[nodiscard]] Result<RestConfig> ReadKubeconfigs(const std::vector<std::string>& files, const std::string& context);

// `folder` holds a service account's token and ca.crt.
[[nodiscard]] Result<RestConfig> ServiceAccountAccess(std::string_view host, std::string_view port,
                                                      const std::string& folder);

}  // namespace stowage
