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
inline constexpr int32_t kWholeCard = 100;
// A node that counts more has the rest told apart by nobody but its kubelet.
inline constexpr int64_t kMostCardsOnNode = 1024;

// What a pod asks of a node's GPUs: a share of one card, or whole cards.
struct GpuRequest {
  int64_t percent = 0;
  bool plain = true;  // It names none of Koordinator's resources.

  explicit operator bool() const { return percent > 0; }
  bool IsShare() const { return percent < kWholeCard; }
  bool IsValid() const { return IsShare() || percent % kWholeCard == 0; }
  int64_t Cards() const { return (percent + kWholeCard - 1) / kWholeCard; }
  int32_t PerCard() const { return IsShare() ? static_cast<int32_t>(percent) : kWholeCard; }
  bool operator==(const GpuRequest&) const = default;
};

// A card has one measure here, so a pod that asks for its cores and its memory apart takes the larger of the two.
GpuRequest GpuRequestOf(const Demand& demand, const ResourceColumns& resources);

// "1.3" for 130.
std::string FormatCards(int64_t percent);

}  // namespace stowage
