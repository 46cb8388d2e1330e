#include "plugins/devices/gpus/gpu_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace stowage {
namespace {

// A pod's totals.
struct AskedOfGpus {
  int64_t whole = 0;
  int64_t cards = 0;  // gpu.shared
  int64_t core = 0;
  int64_t ratio = 0;
  int64_t bytes = 0;
};

AskedOfGpus SumGpuResources(const PodResources& resources, const ResourceColumns& columns) {
  constexpr int64_t kMostGpus = INT32_MAX;  // Keeps sums from overflowing, and fits no node.
  AskedOfGpus asked;
  for (const PodResources::Amount& amount : resources.amounts) {
    if (amount.resource <= ResourceId::kEphemeralStorage) continue;
    const std::string_view name = columns[amount.resource].name();
    const int64_t percent = std::min(amount.requested, kMostGpus * kWholeGpu);
    if (name == kNvidiaGpu) asked.whole = std::min(amount.requested, kMostGpus);
    if (name == kKoordGpuShared) asked.cards = std::min(amount.requested, kMostGpus);
    if (name == kKoordGpu || name == kKoordGpuCore) asked.core = std::max(asked.core, percent);
    if (name == kKoordGpu || name == kKoordGpuMemoryRatio) asked.ratio = std::max(asked.ratio, percent);
    if (name == kKoordGpuMemory) asked.bytes = amount.requested;
  }
  return asked;
}

// The checks that Koordinator's scheduler makes.
std::string_view FaultOf(const AskedOfGpus& asked, int64_t cards) {
  if (asked.whole > 0) return "nvidia.com/gpu together with gpu.shared or gpu-memory";
  if (asked.ratio == 0 && asked.bytes == 0) return "gpu.shared with no gpu-core, gpu-memory or gpu-memory-ratio";
  if (asked.core % cards != 0 || asked.ratio % cards != 0) return "amounts that do not divide evenly among its cards";
  if (std::max(asked.core, asked.ratio) / cards > kWholeGpu) return "over 100 of one card, with too low a gpu.shared";
  return {};
}

}  // namespace

std::string GpuAmounts::ToString() const {
  std::vector<std::string> parts;
  if (core > 0) parts.push_back(fmt::format("{}% of its cores", core));
  if (ratio > 0) parts.push_back(fmt::format("{}% of its memory", ratio));
  if (bytes > 0) parts.push_back(FormatAmount(kMemory, bytes) + " of memory");
  return Join(parts, " and ");
}

GpuRequest GpuRequestOf(const PodResources& resources, const ResourceColumns& columns) {
  if (resources.AreOnlyCpuAndMemory()) return {};
  AskedOfGpus asked = SumGpuResources(resources, columns);
  if (asked.ratio == 0 && asked.bytes == 0) asked.ratio = asked.core;  // A pod cannot compute without memory.
  const int64_t larger = std::max(asked.core, asked.ratio);
  const int64_t cards = asked.cards > 0 ? asked.cards : std::max<int64_t>(1, asked.ratio / kWholeGpu);
  const bool names_cards = asked.cards > 1 || (asked.cards == 1 && (larger == 0 || larger > kWholeGpu));
  if (!names_cards && asked.bytes == 0 && (asked.core == asked.ratio || asked.whole > 0))
    return {.percent = asked.whole * kWholeGpu + larger, .plain = larger == 0};

  if (const std::string_view fault = FaultOf(asked, cards); !fault.empty())
    return {.percent = cards * kWholeGpu, .plain = false, .split = GpuSplit{.cards = cards, .fault = fault}};
  const GpuAmounts each{.core = static_cast<int32_t>(asked.core / cards),
                        .ratio = static_cast<int32_t>(asked.ratio / cards),
                        .bytes = asked.bytes > 0 ? std::max<int64_t>(1, asked.bytes / cards) : 0};
  return {.percent = std::max(larger, cards), .plain = false, .split = GpuSplit{.cards = cards, .each = each}};
}

std::string FormatGpus(int64_t percent) { return fmt::format("{}", static_cast<double>(percent) / kWholeGpu); }

}  // namespace stowage
