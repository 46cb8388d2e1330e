#include "devices/gpu_request.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage {

GpuRequest GpuRequestOf(const Demand& demand, const ResourceColumns& resources) {
  constexpr int64_t kMostCards = INT32_MAX;  // Keeps the sum from overflowing, and fits no node.
  int64_t whole = 0;
  int64_t shared = 0;
  for (const Demand::Amount& amount : demand.amounts) {
    if (amount.resource <= ResourceId::kEphemeralStorage) continue;
    const std::string_view name = resources[amount.resource].name();
    if (name == kNvidiaGpu) {
      whole = std::min(amount.requested, kMostCards);
    } else if (name == kKoordGpu || name == kKoordGpuCore || name == kKoordGpuMemoryRatio) {
      shared = std::max(shared, std::min(amount.requested, kMostCards * kWholeCard));
    }
  }
  return {.percent = whole * kWholeCard + shared, .plain = shared == 0};
}

std::string FormatCards(int64_t percent) { return fmt::format("{}", static_cast<double>(percent) / kWholeCard); }

}  // namespace stowage
