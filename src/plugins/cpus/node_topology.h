#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/schema.h"

namespace stowage {

// A NodeResourceTopology, named after its node. Koordinator describes the CPUs in its annotations.
struct NodeTopology {
  struct Zone {
    std::string name;
    std::string type;
    ResourceList capacity;
    ResourceList allocatable;
    ResourceList available;
  };

  static constexpr bool kNamedAfterNode = true;

  ObjectMeta meta;
  std::vector<std::string> policies;
  Labels attributes;
  std::vector<Zone> zones;

  // With all its CPUs free.
  std::optional<NodeTopology> CopyFor(const Node& model, const Node& copy) const;
};

extern const KindInfo kNodeTopologyKind;

// Koordinator's node agent writes these on a NodeResourceTopology.
inline constexpr std::string_view kCpuTopologyAnnotation = "node.koordinator.sh/cpu-topology";
inline constexpr std::string_view kPodCpuAllocsAnnotation = "node.koordinator.sh/pod-cpu-allocs";
inline constexpr std::string_view kCpuManagerPolicyAnnotation = "kubelet.koordinator.sh/cpu-manager-policy";
// These are set on the Node, and the agent copies them.
inline constexpr std::string_view kNodeReservationAnnotation = "node.koordinator.sh/reservation";
inline constexpr std::string_view kSystemQosAnnotation = "node.koordinator.sh/system-qos-resource";

}  // namespace stowage
