#include <algorithm>
#include <cmath>

#include "search/mover.h"
#include "search/objective.h"

namespace stowage::search {
namespace {

// How many of its pods must leave a node before `wanted` is free there, if the largest go first.
int32_t FewestToLeave(const Problem& problem, const Problem::Node& node, const Amounts& wanted) {
  int32_t fewest = 0;
  std::vector<float> sizes;
  for (size_t resource = 0; resource < Amounts::kResources; ++resource) {
    if (wanted[resource] == 0) continue;
    float missing = wanted[resource] - node.room[resource];
    sizes.clear();
    for (const auto& [shape, count] : node.movable) {
      sizes.insert(sizes.end(), static_cast<size_t>(count), problem.shapes[shape].need[resource]);
      missing += sizes.back() * static_cast<float>(count);
    }
    if (missing <= 0) continue;
    std::ranges::sort(sizes, std::greater());
    size_t leaving = 0;
    while (missing > 0 && leaving < sizes.size()) missing -= sizes[leaving++];
    fewest = std::max(fewest, static_cast<int32_t>(leaving));
  }
  return fewest;
}

class AdmitPodsObjective final : public Objective {
 public:
  AdmitPodsObjective(const Problem& problem, std::vector<GroupPrize> groups)
      : problem_(problem), groups_(std::move(groups)) {
    Limit places;
    for (const GroupPrize& group : groups_) {
      prizes_.push_back({group.value});
      places.weights.push_back(static_cast<double>(group.pods.size()));
    }
    CountPlaces();
    for (double moves = 0; const double more : place_costs_) {
      moves += more;
      if (moves <= problem.max_moves + kRounding) ++places.most;
    }
    AddLimit(std::move(places));
    AddCapacityLimits(problem);
  }

  bool Win(std::span<const PrizeId> prizes, Mover& mover) const override {
    std::vector<ShapeId> pods;
    for (const PrizeId prize : prizes)
      pods.insert(pods.end(), groups_[Index(prize)].pods.begin(), groups_[Index(prize)].pods.end());
    std::ranges::stable_sort(pods, std::greater(), [&](ShapeId shape) { return mover.SizeOf(shape); });
    return std::ranges::all_of(pods, [&](ShapeId shape) { return mover.Insert(shape, kNowhere); });
  }

  void GiveUp(PrizeId prize, Mover& mover) const override {
    for (const ShapeId shape : groups_[Index(prize)].pods) {
      const NodeId node = mover.random().OneOf(mover.packing().Arrivals(shape));
      mover.packing().Make({shape, node, kNowhere});
      mover.Refill(node);
    }
  }

  int32_t FewestMovesFor(std::span<const PrizeId> won) const override {
    size_t pods = 0;
    for (const PrizeId prize : won) pods += groups_[Index(prize)].pods.size();
    double moves = 0;
    for (const double more : std::span(place_costs_).first(std::min(pods, place_costs_.size()))) moves += more;
    return static_cast<int32_t>(std::ceil(moves - kRounding));
  }

 private:
  static constexpr double kRounding = 1e-6;

  // Finds the places that the nodes have for a pod that is as small as any of them in every resource.
  void CountPlaces() {
    NodeMask nodes(problem_.nodes.size());
    std::optional<Amounts> least;
    size_t pods = 0;
    for (const GroupPrize& group : groups_) {
      for (const ShapeId shape : group.pods) {
        const Amounts& need = problem_.shapes[shape].need;
        least = least ? *least - (need - *least).Shortage() : need;
        nodes |= problem_.AllowedFor(shape);
        ++pods;
      }
    }
    for (const NodeId id : nodes) {
      const Problem::Node& node = problem_.nodes[id];
      size_t costly = 0;
      double rate = std::numeric_limits<double>::max();
      for (size_t count = 1; count <= pods; ++count) {
        const Amounts wanted = *least * static_cast<float>(count);
        if ((node.room - wanted).IsShort()) break;
        if (const int32_t leaving = FewestToLeave(problem_, node, wanted); leaving > 0) {
          rate = std::min(rate, leaving / static_cast<double>(++costly));
        } else {
          place_costs_.push_back(0);
        }
      }
      place_costs_.insert(place_costs_.end(), costly, rate);
    }
    std::ranges::sort(place_costs_);
  }

  Amounts RoomTakenBy(PrizeId prize, const NodeMask& /*nodes*/, const std::vector<bool>& confined) const override {
    Amounts entering;
    for (const ShapeId shape : groups_[Index(prize)].pods) {
      if (confined[Index(shape)]) entering += problem_.shapes[shape].need;
    }
    return entering;
  }

  const Problem& problem_;
  std::vector<GroupPrize> groups_;
  std::vector<double> place_costs_;  // For each place, the moves that it takes at least. In rising order.
};

}  // namespace

std::unique_ptr<Objective> AdmitPods(const Problem& problem, std::vector<GroupPrize> groups) {
  return std::make_unique<AdmitPodsObjective>(problem, std::move(groups));
}

}  // namespace stowage::search
