#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/features.h"

namespace stowage {

// The best word so far on which version a cluster runs.
struct FoundVersion {
  KubernetesVersion version;
  VersionSource source = VersionSource::kDefault;

  // A better source wins, and within one source the newer version.
  void Offer(std::optional<KubernetesVersion> offered, VersionSource from);
};

// What the user has said of the version and the gates. It becomes Features once the cluster has had its say.
struct FeatureChoice {
  std::optional<KubernetesVersion> version;
  std::optional<KubernetesVersion> emulated;
  std::string gates;
  bool keeps_pod_conditions = false;  // See Features.

  // An empty version is left to be found. It fails for all that would be wrong whichever version is.
  [[nodiscard]] static Result<FeatureChoice> Parse(std::string_view version, std::string gates);

  [[nodiscard]] Result<Features> Resolve(FoundVersion found, std::vector<std::string>& warnings) const;
};

// Where the version came from, as in "the server's version".
std::string_view Describe(VersionSource source);

}  // namespace stowage
