#include "model/annotations.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

bool IsReadAnnotation(std::string_view key) {
  constexpr std::string_view kPrefixes[] = {"stowage/", "KubeDevice/", "descheduler.alpha.kubernetes.io/"};
  constexpr std::string_view kKeys[] = {
      kMirrorPodAnnotation,       kPodSourceAnnotation,       kDeletionCostAnnotation, kSelectedNodeAnnotation,
      kDeviceAllocatedAnnotation, kResourceStatusAnnotation,  kEvictionCostAnnotation, kCpuTopologyAnnotation,
      kPodCpuAllocsAnnotation,    kCpuManagerPolicyAnnotation};
  return Contains(kKeys, key) || std::ranges::any_of(kPrefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

}  // namespace stowage
