#include "plugins/devices/packing/free_share_values.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stowage {
namespace {

// For each free share, the dearest set of shares that fits.
struct Fillings {
  BySize value{};
  std::array<size_t, kWholeGpu + 1> last_share{};
};

Fillings BestFillings(const std::vector<size_t>& sizes, const BySize& price) {
  Fillings best;
  for (const size_t size : sizes) {
    for (size_t free_share = size; free_share <= kWholeGpu; ++free_share) {
      const double value = price[size] + best.value[free_share - size];
      if (value <= best.value[free_share]) continue;
      best.value[free_share] = value;
      best.last_share[free_share] = size;
    }
  }
  return best;
}

// Subgradient ascent: sizes grow dearer as they are common, and cheaper as the best filling of a GPU uses them. The
// mean of the later rounds lies among all the optimal prices, where the simplex method would give an extreme.
BySize DualValues(const std::vector<size_t>& sizes, const BySize& pods) {
  constexpr int kRounds = 1000;
  constexpr int kAveragedRounds = 500;
  constexpr double kStep = 0.06;
  constexpr double kStepDelay = 10;
  BySize price{};
  BySize mean{};
  for (const size_t size : sizes) price[size] = static_cast<double>(size) / kWholeGpu;
  for (int round = 0; round < kRounds; ++round) {
    const Fillings best = BestFillings(sizes, price);
    const double gpu = best.value[kWholeGpu];
    double cards_needed = 0;
    for (const size_t size : sizes) cards_needed += (price[size] /= gpu) * pods[size];

    const double step = kStep / std::sqrt(round + kStepDelay);
    for (const size_t size : sizes) price[size] += step * pods[size] / cards_needed;
    for (size_t free_share = kWholeGpu; best.last_share[free_share] != 0; free_share -= best.last_share[free_share]) {
      double& used = price[best.last_share[free_share]];
      used = std::max(0.0, used - step);
    }
    if (round < kRounds - kAveragedRounds) continue;
    for (size_t free_share = 0; free_share <= kWholeGpu; ++free_share)
      mean[free_share] += best.value[free_share] / gpu / kAveragedRounds;
  }
  return mean;
}

}  // namespace

BySize FreeShareValues(const BySize& pods_by_share) {
  // The mix is never exact, so of two free shares that it prices alike, the larger is worth a little more.
  constexpr double kWeightOfPrice = 0.95;
  constexpr double kWeightOfSize = 0.04;
  std::vector<size_t> sizes;
  for (size_t size = 1; size < kWholeGpu; ++size) {
    if (pods_by_share[size] > 0) sizes.push_back(size);
  }
  BySize values = sizes.empty() ? BySize{} : DualValues(sizes, pods_by_share);
  for (size_t free_share = 0; free_share < kWholeGpu; ++free_share) {
    values[free_share] =
        kWeightOfPrice * kWholeGpu * values[free_share] + kWeightOfSize * static_cast<double>(free_share);
  }
  values[kWholeGpu] = kWholeGpu;
  return values;
}

}  // namespace stowage
