#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <span>

#include "plugins/devices/gpus/gpus.h"
#include "plugins/devices/packing/gpu_mix.h"

namespace stowage {

// What a node has left for GPU pods.
struct FreeGpuResources {
  double usable = 0;  // The summed values of the free parts of its GPUs.
  int32_t free_gpus = 0;
  std::array<double, GpuMix::kHostResources.size()> host_resources{};
};

// The sizes that the free parts of a node's GPUs have.
class FreeShareSet {
 public:
  explicit FreeShareSet(std::span<const Gpu> gpus = {}) {
    for (const Gpu& gpu : gpus) words_[gpu.Free() / kWordBits] |= uint64_t{1} << (gpu.Free() % kWordBits);
  }

  // Smallest first.
  template <class Visit>
  void ForEachFrom(int32_t least, Visit visit) const {
    for (int32_t word = least / kWordBits; word < std::ssize(words_); ++word) {
      uint64_t bits = words_[word] & (~uint64_t{0} << std::max(0, least - word * kWordBits));
      for (; bits != 0; bits &= bits - 1) visit(word * kWordBits + std::countr_zero(bits));
    }
  }

 private:
  static constexpr int32_t kWordBits = 64;

  std::array<uint64_t, 2> words_{};
};

// Estimates how much of a node's free GPU, in percent of a GPU, the cluster's mix of pods will be able to use. What
// a placement takes off that estimate beyond the pod's own request is the GPU that it strands.
class FragmentationModel {
 public:
  struct FreeShare {
    int32_t size = 0;  // 0 where no GPU has room.
    double loss = 0;
  };

  // Prices the free shares again only if the shares have shifted, since that takes milliseconds.
  void Learn(const GpuMix& mix, int32_t most_gpus);

  double Usable(std::span<const Gpu> gpus) const;

  // The free share that loses least of its value to a share. Of equals, the smallest.
  FreeShare BestFreeShare(const FreeShareSet& free_shares, int32_t share) const {
    FreeShare best;
    free_shares.ForEachFrom(share, [&](int32_t size) {
      const double loss = share_values_[size] - share_values_[size - share];
      if (best.size == 0 || loss < best.loss - kRounding) best = {size, loss};
    });
    return best;
  }

  double Value(const FreeGpuResources& free) const {
    if (free.usable <= kRounding) return 0;
    const double root = std::sqrt(free.usable);
    double starved = 0;
    for (size_t i = 0; i < host_resources_.size(); ++i) {
      if (host_resources_[i].percent_per_unit == 0) continue;
      const double unfed = free.usable - free.host_resources[i] * host_resources_[i].percent_per_unit;
      starved = std::max(starved, ExpectedExcess(unfed, host_resources_[i].doubt * root));
    }
    return std::max(0.0, free.usable - starved) + multi_gpu_values_[free.free_gpus];
  }

 private:
  static constexpr double kRounding = 1e-6;

  struct HostResource {
    double percent_per_unit = 0;  // 0 where GPU pods ask for none of it.
    double doubt = 0;
  };

  // The mean of max(0, x), for x spread evenly within `doubt` of `middle`.
  static double ExpectedExcess(double middle, double doubt) {
    if (middle <= -doubt) return 0;
    return middle >= doubt ? middle : (middle + doubt) * (middle + doubt) / (4 * doubt);
  }

  std::optional<BySize> priced_shares_;
  BySize share_values_{};
  std::array<HostResource, GpuMix::kHostResources.size()> host_resources_;
  std::vector<double> multi_gpu_values_;  // By number of free GPUs: their worth to pods that need several on one node.
};

// How much each node's GPUs are in demand, where 1 is the cluster's mean: each group's demand is spread over the
// GPUs that it may use. `GPUs` is the number on each node.
IdVector<NodeId, double> Scarcities(const GpuMix& mix, const IdVector<NodeId, int32_t>& gpus);

}  // namespace stowage
