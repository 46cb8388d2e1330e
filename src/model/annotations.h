#pragma once

#include <string_view>

namespace stowage {

// The annotations that the engine itself reads. A plugin declares its own, and all others are dropped when an object is
// decoded.

inline constexpr std::string_view kMirrorPodAnnotation = "kubernetes.io/config.mirror";
inline constexpr std::string_view kPodSourceAnnotation = "kubernetes.io/config.source";
inline constexpr std::string_view kDeletionCostAnnotation = "controller.kubernetes.io/pod-deletion-cost";
inline constexpr std::string_view kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";
// The Vertical Pod Autoscaler's webhook has set this pod's requests.
inline constexpr std::string_view kVpaUpdatesAnnotation = "vpaUpdates";
inline constexpr std::string_view kIndexFailuresAnnotation = "batch.kubernetes.io/job-index-failure-count";

// Kueue's. The node label of which all of a gang's nodes must have one value.
inline constexpr std::string_view kRequiredTopologyAnnotation = "kueue.x-k8s.io/podset-required-topology";

inline constexpr std::string_view kEvictAnnotation = "descheduler.alpha.kubernetes.io/evict";
inline constexpr std::string_view kPreferNoEvictionAnnotation = "descheduler.alpha.kubernetes.io/prefer-no-eviction";
inline constexpr std::string_view kEvictionCostAnnotation = "scheduling.koordinator.sh/eviction-cost";
inline constexpr std::string_view kDoNotDisruptAnnotation = "karpenter.sh/do-not-disrupt";
inline constexpr std::string_view kSafeToEvictAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict";

inline constexpr std::string_view kHourlyCostAnnotation = "stowage/hourly-cost";
// On a node that `stowage apply` has cordoned. It names the plan.
inline constexpr std::string_view kCordonedByAnnotation = "stowage/cordoned-by";
inline constexpr std::string_view kScaleDownDisabledAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

inline constexpr std::string_view kEngineAnnotations[] = {
    kHourlyCostAnnotation,       kCordonedByAnnotation,    kScaleDownDisabledAnnotation, kMirrorPodAnnotation,
    kPodSourceAnnotation,        kDeletionCostAnnotation,  kSelectedNodeAnnotation,      kEvictAnnotation,
    kPreferNoEvictionAnnotation, kEvictionCostAnnotation,  kDoNotDisruptAnnotation,      kSafeToEvictAnnotation,
    kVpaUpdatesAnnotation,       kIndexFailuresAnnotation,
};

}  // namespace stowage
