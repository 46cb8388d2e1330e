#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "search/allowance.h"
#include "search/packing.h"
#include "search/random.h"

namespace stowage::search {

// The kinds of move. They know nothing of the goal.
//
// A *shift* takes a pod to another node, and a *swap* exchanges two. A *chain* forces a pod onto a node, which may then
// be overfull, and Repair pushes others on by shifts and swaps until no node is. A node that stays overfull weighs more
// and more, so the overflow travels until it finds room.
class Mover {
 public:
  // All three must outlive it.
  Mover(Packing& packing, Random& random, Allowance& allowance);

  Packing& packing() const { return packing_; }
  Random& random() const { return random_; }
  // A pod's size, where an average one is about 1 in each scarce resource.
  float SizeOf(ShapeId shape) const { return packing_.shape(shape).need.Dot(scale_); }

  // Insert turns to these nodes only when no other has room.
  void Avoid(NodeMask nodes) { avoided_ = std::move(nodes); }

  // Each of these three starts a chain, and returns false if the rules leave it no way to.
  // Puts a pod where it overflows least.
  bool Insert(ShapeId shape, NodeId from);
  // Takes back one of the moves off an open node.
  bool SendOneHome();
  // Takes back a move of this shape to this node.
  bool SendHome(ShapeId shape, NodeId from);

  // Takes back the moves off `node`, as far as it has room.
  void Refill(NodeId node);

  // Returns whether it ended with no node overfull, and within the problem's moves. It gives up after `iterations`, or
  // once there are more moves than `hopeless`.
  bool Repair(int64_t iterations, int32_t hopeless = std::numeric_limits<int32_t>::max());

 private:
  struct Choice {
    float change = 0;  // In penalty.
    std::optional<Step> step;
    std::optional<ShapeId> swapped;  // It goes the other way.
  };
  // A pod that might leave an overfull node.
  struct Leaver {
    Amounts need;
    ShapeId shape{};
    int32_t moves = 0;  // How its leaving changes them.
    int32_t clashes = 0;
  };

  float Penalty(const Amounts& free, int32_t clashes) const;
  float PenaltyOf(NodeId node) const { return Penalty(packing_.Free(node), packing_.Clashes(node)); }
  int32_t MovesOnEntry(ShapeId shape, NodeId node) const;
  int32_t MovesOnExit(const Packing::Slot& slot) const;
  bool Force(const Step& step);

  void Relieve(NodeId node);
  void FindLeavers(NodeId node);
  void FindDestinations(NodeId node);
  // Some of the open nodes that the shape may enter: all of them, or `most` from a random one on.
  void Sample(ShapeId shape, size_t most, bool with_avoided = true);
  void TryShifts(NodeId from, NodeId to, Choice& best) const;
  void TrySwaps(NodeId from, NodeId to, Choice& best) const;

  Packing& packing_;
  Random& random_;
  Allowance& allowance_;
  Amounts scale_;
  IdVector<NodeId, float> weights_;
  NodeMask avoided_;
  std::vector<NodeId> weighted_;  // Those whose weight is not 1.
  std::optional<Step> forced_;    // The repair must not simply take it back.
  // Kept for their memory.
  std::vector<Leaver> leavers_;
  std::vector<NodeId> sample_;
  std::vector<NodeId> destinations_;
};

}  // namespace stowage::search
