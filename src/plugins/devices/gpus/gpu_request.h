#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cluster/resource_columns.h"

namespace stowage {

inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";
inline constexpr std::string_view kKoordGpu = "koordinator.sh/gpu";
inline constexpr std::string_view kKoordGpuCore = "koordinator.sh/gpu-core";
inline constexpr std::string_view kKoordGpuMemoryRatio = "koordinator.sh/gpu-memory-ratio";

// Shares of a card are in percent.
inline constexpr int32_t kWholeGpu = 100;
// A node that counts more has the rest told apart by nobody but its kubelet.
inline constexpr int64_t kMostGpusOnNode = 1024;

// What a pod asks of a node's GPUs: a share of one card, or whole cards.
struct GpuRequest {
  int64_t percent = 0;
  bool plain = true;  // It names none of Koordinator's resources.

  explicit operator bool() const { return percent > 0; }
  bool IsShare() const { return percent < kWholeGpu; }
  bool IsValid() const { return IsShare() || percent % kWholeGpu == 0; }
  int64_t Gpus() const { return (percent + kWholeGpu - 1) / kWholeGpu; }
  int32_t PerGpu() const { return IsShare() ? static_cast<int32_t>(percent) : kWholeGpu; }
  bool operator==(const GpuRequest&) const = default;
};

// A card has one measure here, so a pod that asks for its cores and its memory apart takes the larger of the two.
GpuRequest GpuRequestOf(const PodResources& resources, const ResourceColumns& columns);

// "1.3" for 130.
std::string FormatGpus(int64_t percent);

}  // namespace stowage
