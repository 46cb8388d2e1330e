#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace stowage {

// What a pod may need its kubelet to support, as a Node's status.declaredFeatures lists it.
enum class NodeFeature { kRestartAllContainers, kHostNetworkInUserNamespace, kBindMountOptions };

// In the order of NodeFeature, which is also that of the names.
inline constexpr std::array<std::string_view, 3> kNodeFeatureNames = {
    "RestartAllContainersOnContainerExits", "UserNamespacesHostNetworkSupport", "VolumeBindMountOptions"};

struct NodeFeatures {
  uint32_t bits = 0;

  void Add(NodeFeature feature) { bits |= 1U << static_cast<uint32_t>(feature); }
  bool Has(NodeFeature feature) const { return (bits >> static_cast<uint32_t>(feature) & 1U) != 0; }
  NodeFeatures Without(NodeFeatures others) const { return {bits & ~others.bits}; }
  bool empty() const { return bits == 0; }
  bool operator==(const NodeFeatures&) const = default;
};

}  // namespace stowage
