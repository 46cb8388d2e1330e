#pragma once

#include <string_view>

// The annotations that Stowage reads. All others are dropped when an object is decoded.
namespace stowage {

inline constexpr std::string_view kPinCpusAnnotation = "stowage/pin-cpus";
inline constexpr std::string_view kCpuPiecesAnnotation = "stowage/cpu-pieces";
// A pod's pin: {"shareBase": 100, "cores": {"4": 100, "5": 30}}
inline constexpr std::string_view kCpusAnnotation = "stowage/cpus";

inline constexpr std::string_view kMirrorPodAnnotation = "kubernetes.io/config.mirror";
inline constexpr std::string_view kPodSourceAnnotation = "kubernetes.io/config.source";
inline constexpr std::string_view kDeletionCostAnnotation = "controller.kubernetes.io/pod-deletion-cost";
inline constexpr std::string_view kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";

inline constexpr std::string_view kEvictAnnotation = "descheduler.alpha.kubernetes.io/evict";
inline constexpr std::string_view kPreferNoEvictionAnnotation = "descheduler.alpha.kubernetes.io/prefer-no-eviction";

// On nodes and pods alike.
inline constexpr std::string_view kDeviceInfoAnnotation = "KubeDevice/DeviceInfo";

// From these two, Koordinator's node agent learns a pod's cards and cores.
inline constexpr std::string_view kDeviceAllocatedAnnotation = "scheduling.koordinator.sh/device-allocated";
inline constexpr std::string_view kResourceStatusAnnotation = "scheduling.koordinator.sh/resource-status";
inline constexpr std::string_view kEvictionCostAnnotation = "scheduling.koordinator.sh/eviction-cost";
// It writes these on a NodeResourceTopology.
inline constexpr std::string_view kCpuTopologyAnnotation = "node.koordinator.sh/cpu-topology";
inline constexpr std::string_view kPodCpuAllocsAnnotation = "node.koordinator.sh/pod-cpu-allocs";
inline constexpr std::string_view kCpuManagerPolicyAnnotation = "kubelet.koordinator.sh/cpu-manager-policy";

bool IsReadAnnotation(std::string_view key);

}  // namespace stowage
