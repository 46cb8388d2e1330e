#include <algorithm>
#include <cmath>

#include "search/mover.h"
#include "search/objective.h"

namespace stowage::search {
namespace {

class FreeNodesObjective final : public Objective {
 public:
  FreeNodesObjective(const Problem& problem, std::vector<NodePrize> nodes, std::vector<Limit> limits)
      : problem_(problem), nodes_(std::move(nodes)) {
    Limit moves{.most = static_cast<double>(problem.max_moves)};
    for (const auto& [node, value] : nodes_) {
      Prize& prize = prizes_.emplace_back(Prize{value});
      for (const Replicas& replicas : problem.nodes[node].movable) prize.moves += replicas.count;
      moves.weights.push_back(prize.moves);
    }
    AddLimit(std::move(moves));
    for (Limit& limit : limits) AddLimit(std::move(limit));
    AddCapacityLimits(problem);

    std::ranges::copy_if(prizes_, std::back_inserter(easiest_first_), [](const Prize& each) { return each.value > 0; });
    std::ranges::stable_sort(easiest_first_, {},
                             [](const Prize& each) { return each.moves / static_cast<double>(each.value); });
  }

  bool Win(std::span<const PrizeId> prizes, Mover& mover) const override {
    std::vector<Step> leaving;
    for (const PrizeId prize : prizes) {
      const NodeId node = nodes_[Index(prize)].node;
      mover.packing().SetOpen(node, false);
      for (const Packing::Slot& slot : mover.packing().SlotsOn(node))
        leaving.insert(leaving.end(), static_cast<size_t>(slot.count), {slot.shape, node});
    }
    std::ranges::stable_sort(leaving, std::greater(), [&](const Step& step) { return mover.SizeOf(step.shape); });
    return std::ranges::all_of(leaving, [&](const Step& step) { return mover.Insert(step.shape, step.from); });
  }

  void Foresee(std::span<const PrizeId> prizes, Mover& mover) const override {
    NodeMask closing(problem_.nodes.size());
    for (const PrizeId prize : prizes) closing.Add(nodes_[Index(prize)].node);
    mover.Avoid(std::move(closing));
  }

  void GiveUp(PrizeId prize, Mover& mover) const override {
    mover.packing().SetOpen(nodes_[Index(prize)].node, true);
    mover.Refill(nodes_[Index(prize)].node);
  }

  // Every pod on a freed node moves, even if the nodes with the fewest pods for their value could all be freed.
  int32_t FewestMovesFor(std::span<const PrizeId> won) const override {
    int64_t value = 0;
    for (const PrizeId prize : won) value += prizes_[prize].value;
    double moves = 0;
    for (const Prize& prize : easiest_first_) {
      const int64_t part = std::min(value, prize.value);
      moves += prize.moves * static_cast<double>(part) / static_cast<double>(prize.value);
      value -= part;
    }
    return static_cast<int32_t>(std::ceil(moves - 1e-6));
  }

 private:
  Amounts RoomTakenBy(PrizeId prize, const NodeMask& nodes, const std::vector<bool>& confined) const override {
    const NodeId node = nodes_[Index(prize)].node;
    if (nodes.Has(node)) return problem_.nodes[node].room;
    Amounts entering;
    for (const auto& [shape, count] : problem_.nodes[node].movable) {
      if (confined[Index(shape)]) entering += problem_.shapes[shape].need * static_cast<float>(count);
    }
    return entering;
  }

  const Problem& problem_;
  std::vector<NodePrize> nodes_;
  std::vector<Prize> easiest_first_;
};

}  // namespace

std::unique_ptr<Objective> FreeNodes(const Problem& problem, std::vector<NodePrize> nodes, std::vector<Limit> limits) {
  return std::make_unique<FreeNodesObjective>(problem, std::move(nodes), std::move(limits));
}

}  // namespace stowage::search
