#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "plugins/devices/gpus/gpu_request.h"

namespace stowage {

// One GPU of a node.
struct Gpu {
  int32_t index = 0;  // Its minor number.
  int32_t used = 0;   // In percent, of its fullest part. Above kWholeGpu where someone else has overbooked it.
  bool healthy = true;
  std::array<int32_t, 3> links{};  // Its socket, NUMA node and PCIe switch.
  int64_t memory = 0;              // In bytes. 0 where it is not known.
  GpuAmounts taken;

  int32_t Free() const { return healthy ? std::max(0, kWholeGpu - used) : 0; }
  bool HasRoomFor(GpuAmounts asked) const;
  void Take(GpuAmounts asked);
  // With the memory in both measures, rounded down as Koordinator does, if the card's size is known.
  GpuAmounts Completed(GpuAmounts asked) const;
  bool operator==(const Gpu&) const = default;
};

// All that decides whether a request that is not a split fits a node's cards.
struct GpuRoom {
  int32_t healthy_gpus = 0;
  int32_t free_gpus = 0;
  int32_t largest_share = 0;
  int32_t total_percent = 0;

  static GpuRoom Of(std::span<const Gpu> gpus);

  bool Fits(GpuRequest request) const {
    return request.IsShare() ? request.percent <= largest_share : request.Gpus() <= free_gpus;
  }
  // Why a request does not fit: "1.3 GPUs are free here, but no card has 60%".
  std::string ExplainRejection(GpuRequest request) const;
};

// How many of the cards have room for these amounts.
int64_t CountWithRoom(std::span<const Gpu> gpus, GpuAmounts each);

// The indexes of the cards for a request: the fullest that have room for a share or a split, or the closest-linked free
// cards. Empty if it does not fit.
std::vector<int32_t> ChooseGpus(std::span<const Gpu> gpus, GpuRequest request);

}  // namespace stowage
