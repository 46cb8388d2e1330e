#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/schema.h"

namespace stowage {

// Koordinator's Device, named after its node.
struct NodeDevices {
  struct Device {
    std::string type;  // "gpu", "rdma" or "fpga".
    std::string id;
    int32_t minor = 0;
    bool healthy = false;
    ResourceList resources;
    std::optional<int32_t> socket;
    std::optional<int32_t> numa_node;
    std::string pcie_switch;
  };

  static constexpr bool kNamedAfterNode = true;

  ObjectMeta meta;
  std::vector<Device> devices;

  std::optional<NodeDevices> CopyFor(const Node& /*model*/, const Node& copy) const {
    return NodeDevices{{.name = copy.meta.name}, devices};
  }
};

extern const KindInfo kDeviceKind;

// From this, Koordinator's node agent learns a pod's GPUs.
inline constexpr std::string_view kDeviceAllocatedAnnotation = "scheduling.koordinator.sh/device-allocated";

}  // namespace stowage
