#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/resources.h"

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

  ObjectMeta meta;
  std::vector<Device> devices;
};

// A NodeResourceTopology, named after its node. Koordinator describes the CPUs in its annotations.
struct NodeTopology {
  struct Zone {
    std::string name;
    std::string type;
    ResourceList capacity;
    ResourceList allocatable;
    ResourceList available;
  };

  ObjectMeta meta;
  std::vector<std::string> policies;
  Labels attributes;
  std::vector<Zone> zones;
};

}  // namespace stowage
