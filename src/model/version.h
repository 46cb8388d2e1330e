#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stowage {

// A release of Kubernetes. Without a patch it stands for the newest patch of its minor version.
struct KubernetesVersion {
  static constexpr int32_t kNewestPatch = INT32_MAX;

  int32_t major = 1;
  int32_t minor = 34;
  int32_t patch = kNewestPatch;

  // Reads "1.33" or "v1.33.4". A vendor's suffix, as in "v1.33.4-eks-1a2b" or "v1.33.4+k3s1", is ignored.
  static std::optional<KubernetesVersion> Parse(std::string_view text);
  // The same for what a server or a kubelet reports. A build without a version, which calls itself v0.0.0, has none.
  static std::optional<KubernetesVersion> ParseReported(std::string_view text);

  // "1.33", or "1.33.4".
  std::string ToString() const;
  auto operator<=>(const KubernetesVersion&) const = default;
};

// The versions whose answers Stowage gives.
inline constexpr KubernetesVersion kOldestVersion{1, 31, 0};
inline constexpr KubernetesVersion kNewestVersion{1, 37};

// The annotation of a snapshot's List that holds the server's version.
inline constexpr std::string_view kVersionAnnotation = "stowage/kubernetes-version";

// Where a version comes from. Each overrides those before it.
enum class VersionSource { kDefault, kKubelet, kSnapshot, kServer, kUser };

}  // namespace stowage
