#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "plugins/devices/gpus/node_devices.h"

// The annotation from which Koordinator's node agent learns a pod's cards.
namespace stowage {

struct GpuShare {
  int32_t index = 0;
  int32_t percent = 0;

  bool operator==(const GpuShare&) const = default;
};

// Devices other than GPUs are passed over.
[[nodiscard]] Result<std::vector<GpuShare>> ReadGpuShares(std::string_view annotation);

// `devices` may be null. Where it describes a card, the card's id and the share of its memory are written too.
std::string WriteGpuShares(std::span<const int32_t> gpus, int32_t percent, const NodeDevices* devices);

}  // namespace stowage
