#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "search/problem.h"

namespace stowage::search {

class Mover;

// Something to be won: a node freed, or some pending pods admitted together.
enum class PrizeId : uint32_t {};

// The weights of the prizes that are won must add up to no more than `most`.
struct Limit {
  IdVector<PrizeId, double> weights;
  double most = 0;
};

// What the search is for: the most value in prizes, and then the fewest moves. It knows nothing of the kinds of move.
// It is shared between threads, so it holds no state of a search.
class Objective {
 public:
  struct Prize {
    int64_t value = 0;
    int32_t moves = 0;  // That it takes at least, whatever else is won.
  };

  virtual ~Objective() = default;

  const IdVector<PrizeId, Prize>& prizes() const { return prizes_; }
  // Every plan obeys these, so they screen a set of prizes before it is packed, and bound its value.
  const std::vector<Limit>& limits() const { return limits_; }

  // Changes the packing so that it has the prize, although nodes may then be overfull. False if it cannot.
  virtual bool Win(std::span<const PrizeId> prizes, Mover& mover) const = 0;
  // These prizes, and no others, are about to be tried, so it may keep their way clear.
  virtual void Foresee(std::span<const PrizeId> /*prizes*/, Mover& /*mover*/) const {}
  virtual void GiveUp(PrizeId prize, Mover& mover) const = 0;
  // No plan that is worth as much as these prizes has fewer moves.
  virtual int32_t FewestMovesFor(std::span<const PrizeId> won) const = 0;

 protected:
  // Keeps it only if some set of prizes would break it.
  void AddLimit(Limit limit);
  // For each resource and each of the main sets of nodes, the pods that can go nowhere else must fit in them.
  void AddCapacityLimits(const Problem& problem);
  // How much less room `nodes` have to spare once the prize is won. `confined` says which shapes can go nowhere else.
  virtual Amounts RoomTakenBy(PrizeId prize, const NodeMask& nodes, const std::vector<bool>& confined) const = 0;

  IdVector<PrizeId, Prize> prizes_;

 private:
  std::vector<Limit> limits_;
};

struct NodePrize {
  NodeId node{};
  int64_t value = 0;
};
// Each of `nodes` is a prize, in that order. The problem must outlive the result, here and below.
std::unique_ptr<Objective> FreeNodes(const Problem& problem, std::vector<NodePrize> nodes, std::vector<Limit> limits);

struct GroupPrize {
  std::vector<ShapeId> pods;  // Pending shapes, one for each pod.
  int64_t value = 0;
};
// Each of `groups` is a prize, in that order, and is admitted whole or not at all.
std::unique_ptr<Objective> AdmitPods(const Problem& problem, std::vector<GroupPrize> groups);

}  // namespace stowage::search
