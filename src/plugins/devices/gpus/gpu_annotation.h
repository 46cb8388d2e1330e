#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "plugins/devices/gpus/gpu_request.h"
#include "plugins/devices/gpus/node_devices.h"

// The annotation from which Koordinator's node agent learns a pod's cards.
namespace stowage {

struct GpuShare {
  int32_t index = 0;
  GpuAmounts amounts;

  bool operator==(const GpuShare&) const = default;
};

// Devices other than GPUs are passed over.
[[nodiscard]] Result<std::vector<GpuShare>> ReadGpuShares(std::string_view annotation);

// `devices` may be null. Where it describes a card, the card's id is written too.
std::string WriteGpuShares(std::span<const GpuShare> shares, const NodeDevices* devices);

}  // namespace stowage
