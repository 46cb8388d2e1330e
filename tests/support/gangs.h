#pragma once

#include <string>

#include "support/manifests.h"

namespace stowage::test {

inline constexpr std::string_view kCoschedulingApi = "scheduling.x-k8s.io/v1alpha1";
inline constexpr std::string_view kVolcanoApi = "scheduling.volcano.sh/v1beta1";
inline constexpr std::string_view kResourceApi = "resource.k8s.io/v1";
inline constexpr std::string_view kKubernetesApi = "scheduling.k8s.io/v1beta1";

std::string MakeGroup(std::string_view api_version, std::string_view key, std::string_view spec,
                      std::string_view kind = "PodGroup");
// A Kubernetes PodGroup with this minCount, and `more` in its spec.
std::string MakeGang(std::string_view key, int minimum, std::string_view more = "");
// A pod of that gang, named after it and `number`.
MakePod MakeMember(std::string_view gang, int number, int cpus = 1);
// The DeviceClass "gpu", and this many devices of it on a node.
std::string MakeGpuSlice(std::string_view node, int devices);
// What a ResourceClaim's spec holds for this many of them.
std::string GpuClaimSpec(int devices);
// The nodes `prefix`0 and on.
std::string MakeNodes(std::string_view prefix, int count, int cpus = 1, std::string_view labels = "");

}  // namespace stowage::test
