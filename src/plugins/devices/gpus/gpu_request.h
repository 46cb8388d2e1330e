#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/resource_columns.h"

namespace stowage {

inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";
inline constexpr std::string_view kKoordGpu = "koordinator.sh/gpu";
inline constexpr std::string_view kKoordGpuCore = "koordinator.sh/gpu-core";
inline constexpr std::string_view kKoordGpuMemoryRatio = "koordinator.sh/gpu-memory-ratio";
inline constexpr std::string_view kKoordGpuMemory = "koordinator.sh/gpu-memory";
inline constexpr std::string_view kKoordGpuShared = "koordinator.sh/gpu.shared";

// Shares of a card are in percent.
inline constexpr int32_t kWholeGpu = 100;
// A node that counts more has the rest told apart by nobody but its kubelet.
inline constexpr int64_t kMostGpusOnNode = 1024;

// Parts of one card. 0 is for a part that is not asked for.
struct GpuAmounts {
  int32_t core = 0;
  int32_t ratio = 0;  // Of its memory.
  int64_t bytes = 0;

  // "25% of its cores and 18Gi of memory"
  std::string ToString() const;
  bool operator==(const GpuAmounts&) const = default;
};

// A request that one number cannot express: cores and memory apart, memory in bytes, or parts of several cards.
struct GpuSplit {
  int64_t cards = 1;
  GpuAmounts each;
  std::string_view fault;  // What it asks for that no node can give, if anything.

  bool operator==(const GpuSplit&) const = default;
};

// What a pod asks of a node's GPUs: a share of one card, whole cards, or a split.
struct GpuRequest {
  int64_t percent = 0;  // Of a split, the least that it can come to.
  bool plain = true;    // It names none of Koordinator's resources.
  std::optional<GpuSplit> split;

  explicit operator bool() const { return percent > 0; }
  bool IsShare() const { return percent < kWholeGpu && Gpus() <= 1; }
  bool IsValid() const { return split ? split->fault.empty() : IsShare() || percent % kWholeGpu == 0; }
  int64_t Gpus() const { return split ? split->cards : (percent + kWholeGpu - 1) / kWholeGpu; }
  int32_t PerGpu() const { return IsShare() ? static_cast<int32_t>(percent) : kWholeGpu; }
  // What it takes of each of its cards. One that is not valid may run all the same, and counts as whole cards.
  GpuAmounts Each() const { return split && IsValid() ? split->each : GpuAmounts{PerGpu(), PerGpu()}; }
  bool operator==(const GpuRequest&) const = default;
};

GpuRequest GpuRequestOf(const PodResources& resources, const ResourceColumns& columns);

// "1.3" for 130.
std::string FormatGpus(int64_t percent);

}  // namespace stowage
