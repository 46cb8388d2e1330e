#include "devices/packing/appraiser.h"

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

void Appraiser::Learn(const GpuMix& mix, int32_t most_cards) {
  // The scheduler steers frugal pods to the nodes that are short, so these need less, and vary less, than a draw would.
  constexpr double kSteeredAppetite = 0.95;
  constexpr double kSteeredDoubt = 0.56;
  constexpr double kGangPremium = 0.15;

  if (const BySize shares = Proportions(mix.pods_by_share); !priced_shares_ || HasShifted(*priced_shares_, shares)) {
    priced_shares_ = shares;
    hole_values_ = HoleValues(shares);
  }
  for (size_t i = 0; i < feeds_.size(); ++i) {
    const GpuMix::Appetite& appetite = mix.appetites[i];
    feeds_[i] = {.percent_per_unit = appetite.per_percent == 0 ? 0 : 1 / (kSteeredAppetite * appetite.per_percent),
                 .doubt = kSteeredDoubt * std::sqrt(appetite.variance)};
  }
  gang_values_.assign(most_cards + 1, 0);
  for (const auto& [gang, percent] : mix.percent_by_cards) {
    for (int64_t free = gang; free <= most_cards; ++free) {
      gang_values_[free] +=
          kGangPremium * percent / mix.total_percent * static_cast<double>((free - free % gang) * kWholeCard);
    }
  }
}

double Appraiser::Usable(std::span<const Card> cards) const {
  double usable = 0;
  for (const Card& card : cards) usable += hole_values_[card.Free()];
  return usable;
}

IdVector<NodeId, double> Scarcities(const GpuMix& mix, const IdVector<NodeId, int32_t>& cards) {
  constexpr double kLeastScarcity = 0.1;  // Cards that no pod wants today are still worth packing.
  const double all_cards = std::accumulate(cards.begin(), cards.end(), 0.0);
  IdVector<NodeId, double> scarcities(cards.size());
  for (const GpuMix::Audience& audience : mix.audiences) {
    int64_t reachable = 0;
    for (const NodeId node : audience.nodes) reachable += cards[node];
    if (reachable == 0) continue;
    const double pressure = audience.percent / mix.total_percent * all_cards / static_cast<double>(reachable);
    for (const NodeId node : audience.nodes) scarcities[node] += pressure;
  }
  for (double& scarcity : scarcities) scarcity = std::max(scarcity, kLeastScarcity);
  return scarcities;
}

}  // namespace stowage
