#include "plugins/devices/gpus/gpu_request.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage {

GpuRequest GpuRequestOf(const PodResources& resources, const ResourceColumns& columns) {
  constexpr int64_t kMostGpus = INT32_MAX;  // Keeps the sum from overflowing, and fits no node.
  int64_t whole = 0;
  int64_t shared = 0;
  for (const PodResources::Amount& amount : resources.amounts) {
    if (amount.resource <= ResourceId::kEphemeralStorage) continue;
    const std::string_view name = columns[amount.resource].name();
    if (name == kNvidiaGpu) {
      whole = std::min(amount.requested, kMostGpus);
    } else if (name == kKoordGpu || name == kKoordGpuCore || name == kKoordGpuMemoryRatio) {
      shared = std::max(shared, std::min(amount.requested, kMostGpus * kWholeGpu));
    }
  }
  return {.percent = whole * kWholeGpu + shared, .plain = shared == 0};
}

std::string FormatGpus(int64_t percent) { return fmt::format("{}", static_cast<double>(percent) / kWholeGpu); }

}  // namespace stowage
