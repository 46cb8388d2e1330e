#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <span>

#include "devices/cards.h"
#include "devices/packing/gpu_mix.h"

namespace stowage {

// What a node has left for GPU pods.
struct GpuStock {
  double usable = 0;  // The summed values of the free parts of its cards.
  int32_t free_cards = 0;
  std::array<double, GpuMix::kFeeds.size()> feeds{};
};

// The sizes that the free parts of a node's cards have.
class HoleSet {
 public:
  explicit HoleSet(std::span<const Card> cards = {}) {
    for (const Card& card : cards) words_[card.Free() / kWordBits] |= uint64_t{1} << (card.Free() % kWordBits);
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

// Estimates how much of a node's free GPU, in percent of a card, the cluster's mix of pods will be able to use. What
// a placement takes off that estimate beyond the pod's own request is the GPU that it strands.
class Appraiser {
 public:
  struct Hole {
    int32_t size = 0;  // 0 where no card has room.
    double loss = 0;
  };

  // Prices the holes again only if the shares have shifted, since that takes milliseconds.
  void Learn(const GpuMix& mix, int32_t most_cards);

  double Usable(std::span<const Card> cards) const;

  // The hole that loses least of its value to a share. Of equals, the smallest.
  Hole BestHole(const HoleSet& holes, int32_t share) const {
    Hole best;
    holes.ForEachFrom(share, [&](int32_t size) {
      const double loss = hole_values_[size] - hole_values_[size - share];
      if (best.size == 0 || loss < best.loss - kRounding) best = {size, loss};
    });
    return best;
  }

  double Value(const GpuStock& stock) const {
    if (stock.usable <= kRounding) return 0;
    const double root = std::sqrt(stock.usable);
    double starved = 0;
    for (size_t i = 0; i < feeds_.size(); ++i) {
      if (feeds_[i].percent_per_unit == 0) continue;
      const double unfed = stock.usable - stock.feeds[i] * feeds_[i].percent_per_unit;
      starved = std::max(starved, ExpectedExcess(unfed, feeds_[i].doubt * root));
    }
    return std::max(0.0, stock.usable - starved) + gang_values_[stock.free_cards];
  }

 private:
  static constexpr double kRounding = 1e-6;

  struct Feed {
    double percent_per_unit = 0;  // 0 where GPU pods ask for none of it.
    double doubt = 0;
  };

  // The mean of max(0, x), for x spread evenly within `doubt` of `middle`.
  static double ExpectedExcess(double middle, double doubt) {
    if (middle <= -doubt) return 0;
    return middle >= doubt ? middle : (middle + doubt) * (middle + doubt) / (4 * doubt);
  }

  std::optional<BySize> priced_shares_;
  BySize hole_values_{};
  std::array<Feed, GpuMix::kFeeds.size()> feeds_;
  std::vector<double> gang_values_;  // By number of free cards: their worth to pods that need several on one node.
};

// How much each node's GPUs are in demand, where 1 is the cluster's mean: each audience's demand is spread over the
// cards that it may use. `cards` is the number on each node.
IdVector<NodeId, double> Scarcities(const GpuMix& mix, const IdVector<NodeId, int32_t>& cards);

}  // namespace stowage
