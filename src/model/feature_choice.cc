#include "model/feature_choice.h"

#include <array>
#include <tuple>

namespace stowage {

void FoundVersion::Offer(std::optional<KubernetesVersion> offered, VersionSource from) {
  if (offered && std::tie(from, *offered) > std::tie(source, version)) *this = {*offered, from};
}

Result<FeatureChoice> FeatureChoice::Parse(std::string_view version, std::string gates) {
  FeatureChoice choice{.version = KubernetesVersion::Parse(version), .gates = std::move(gates)};
  if (!version.empty() && !choice.version)
    return Fail("--kubernetes-version: \"{}\" is not a version; write one like 1.34 or v1.34.3", version);
  std::vector<std::string> ignored;
  STOWAGE_TRY(choice.Resolve({.version = kOldestVersion}, ignored));  // That one locks no gate.
  return choice;
}

Result<Features> FeatureChoice::Resolve(FoundVersion found, std::vector<std::string>& warnings) const {
  found.Offer(version, VersionSource::kUser);
  if (found.version < kOldestVersion || found.version > kNewestVersion) {
    const KubernetesVersion oldest{.minor = kOldestVersion.minor};
    const KubernetesVersion nearest = found.version < kOldestVersion ? oldest : kNewestVersion;
    warnings.push_back(fmt::format("Stowage knows Kubernetes {} to {}, so {} ({}) is taken as {}", oldest.ToString(),
                                   kNewestVersion.ToString(), found.version.ToString(), Describe(found.source),
                                   nearest.ToString()));
    found.version = nearest;
  }
  Features features(found.version, found.source);
  features.keeps_pod_conditions = keeps_pod_conditions;
  if (emulated && emulated->minor < found.version.minor) {
    features.Emulate(*emulated);
    features.version = *emulated;  // For now, since a gate is also locked as it was then.
  }
  const Result<std::vector<std::string>> remarks = features.SetGates(gates);
  features.version = found.version;
  if (!remarks) return Fail("--feature-gates: {}", remarks.error().message);
  warnings.insert(warnings.end(), remarks->begin(), remarks->end());
  return features;
}

std::string_view Describe(VersionSource source) {
  constexpr std::array kSources = {"the default", "the newest kubelet's version", "the snapshot's version",
                                   "the server's version", "the version asked for"};
  return kSources.at(static_cast<size_t>(source));
}

}  // namespace stowage
