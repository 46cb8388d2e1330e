#pragma once

#include <cstdint>

namespace stowage {

// What a pod has that most pods lack, as bits. A rule that concerns few pods tests these, and so need not wait for the
// memory of every other pod's spec.
enum class PodTraits : uint16_t {
  kAnyPod = 1U << 0U,  // Every class has this one.
  kAnnotations = 1U << 1U,
  kKoordinatorQos = 1U << 2U,     // The label.
  kExtendedResources = 1U << 3U,  // Requests beyond CPU, memory and ephemeral storage.
  kResourceClaims = 1U << 4U,
  kVolumes = 1U << 5U,  // Claims or disks.
  kHostPorts = 1U << 6U,
  kNodeName = 1U << 7U,         // In a workload's template.
  kNodeConstraints = 1U << 8U,  // A nodeSelector or node affinity.
  kNodeFeatures = 1U << 9U,
  kAffinityTerms = 1U << 10U,
  kSpreadConstraints = 1U << 11U,
  kSchedulingGates = 1U << 12U,
  kFault = 1U << 13U,
};

constexpr PodTraits operator|(PodTraits a, PodTraits b) {
  return static_cast<PodTraits>(static_cast<uint16_t>(a) | static_cast<uint16_t>(b));
}

constexpr bool Overlap(PodTraits a, PodTraits b) { return (static_cast<uint16_t>(a) & static_cast<uint16_t>(b)) != 0; }

}  // namespace stowage
