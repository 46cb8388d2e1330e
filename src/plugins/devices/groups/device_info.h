#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/meta.h"
#include "plugins/devices/groups/scorers.h"

// KubeDevice's annotation, which nodes and pods both carry.
namespace stowage {

// On nodes and pods alike.
inline constexpr std::string_view kDeviceInfoAnnotation = "KubeDevice/DeviceInfo";

inline constexpr std::string_view kGenerateTopology = "gpu/gpu-generate-topology";

using DeviceAmounts = std::map<std::string, int64_t, std::less<>>;

// 0 if it is not listed.
inline int64_t AmountIn(const DeviceAmounts& amounts, std::string_view name) {
  const auto found = amounts.find(name);
  return found == amounts.end() ? 0 : found->second;
}

struct NodeDeviceInfo {
  DeviceAmounts allocatable;
  DeviceAmounts used;  // By pods that the cluster does not list.
  DeviceAmounts scorer_types;
};

struct ContainerDeviceInfo {
  std::string name;
  bool init = false;
  DeviceAmounts requests;
  DeviceAmounts scorer_types;
  // The scheduler's part: the requests as translated for the node, and the node's resource for each.
  DeviceAmounts translated;
  std::map<std::string, std::string, std::less<>> allocate_from;

  // The requests that `allocate_from` is keyed by.
  const DeviceAmounts& Mapped() const { return translated.empty() ? requests : translated; }
  // Nothing where the node's scorer is to judge the request.
  std::optional<DeviceScorer> ScorerOf(std::string_view request) const {
    const int64_t type = AmountIn(scorer_types, request);
    return type == 0 ? std::nullopt : ScorerFor(request, type);
  }
};

struct PodDeviceInfo {
  std::string pod_name;
  std::string node_name;
  DeviceAmounts requests;
  std::vector<ContainerDeviceInfo> containers;
};

// Every group resource in what these return has a well-formed name.
[[nodiscard]] Result<NodeDeviceInfo> ReadNodeDeviceInfo(std::string_view annotation);
[[nodiscard]] Result<PodDeviceInfo> ReadPodDeviceInfo(std::string_view annotation);

std::string WritePodDeviceInfo(const PodDeviceInfo& info);

// A pod's annotations without the scheduler's part of this one, as a new replica would have them.
Labels WithoutDeviceAllocation(const Labels& annotations);

}  // namespace stowage
