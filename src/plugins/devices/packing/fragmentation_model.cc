#include "plugins/devices/packing/fragmentation_model.h"

#include <numeric>

namespace stowage {
namespace {

BySize Proportions(BySize counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = total == 0 ? 0 : count / total;
  return counts;
}

bool HasShifted(const BySize& before, const BySize& now) {
  constexpr double kMostDrift = 0.02;
  double drift = 0;
  for (size_t size = 0; size < now.size(); ++size) drift += std::abs(now[size] - before[size]);
  return drift > kMostDrift;
}

}  // namespace

void FragmentationModel::Learn(const GpuMix& mix, int32_t most_gpus) {
  // The scheduler steers frugal pods to the nodes that are short, so these need less, and vary less, than a draw would.
  constexpr double kSteeredAppetite = 0.95;
  constexpr double kSteeredDoubt = 0.56;
  constexpr double kGangPremium = 0.15;

  if (const BySize shares = Proportions(mix.pods_by_share); !priced_shares_ || HasShifted(*priced_shares_, shares)) {
    priced_shares_ = shares;
    share_values_ = FreeShareValues(shares);
  }
  for (size_t i = 0; i < host_resources_.size(); ++i) {
    const GpuMix::HostUse& use = mix.host_use[i];
    host_resources_[i] = {.percent_per_unit = use.per_percent == 0 ? 0 : 1 / (kSteeredAppetite * use.per_percent),
                          .doubt = kSteeredDoubt * std::sqrt(use.variance)};
  }
  multi_gpu_values_.assign(most_gpus + 1, 0);
  for (const auto& [gang, percent] : mix.percent_by_gpus) {
    for (int64_t free = gang; free <= most_gpus; ++free) {
      multi_gpu_values_[free] +=
          kGangPremium * percent / mix.total_percent * static_cast<double>((free - free % gang) * kWholeGpu);
    }
  }
}

double FragmentationModel::Usable(std::span<const Gpu> gpus) const {
  double usable = 0;
  for (const Gpu& gpu : gpus) usable += share_values_[gpu.Free()];
  return usable;
}

IdVector<NodeId, double> Scarcities(const GpuMix& mix, const IdVector<NodeId, int32_t>& gpus) {
  constexpr double kLeastScarcity = 0.1;  // GPUs that no pod wants today are still worth packing.
  const double all_cards = std::accumulate(gpus.begin(), gpus.end(), 0.0);
  IdVector<NodeId, double> scarcities(gpus.size());
  for (const GpuMix::EligibleGroup& group : mix.groups) {
    int64_t reachable = 0;
    for (const NodeId node : group.nodes) reachable += gpus[node];
    if (reachable == 0) continue;
    const double pressure = group.percent / mix.total_percent * all_cards / static_cast<double>(reachable);
    for (const NodeId node : group.nodes) scarcities[node] += pressure;
  }
  for (double& scarcity : scarcities) scarcity = std::max(scarcity, kLeastScarcity);
  return scarcities;
}

}  // namespace stowage
