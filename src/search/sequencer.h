#pragma once

#include <vector>

#include "search/packing.h"
#include "search/random.h"

namespace stowage::search {

// Finds an order of single moves that leads to a packing, in which each pod fits at its moment. Pods leave first from
// the nodes that others wait to enter. Pending pods are placed after the last move.
class Sequencer {
 public:
  // Both must outlive it.
  Sequencer(const Problem& problem, Random& random);

  // One try. Whether it found an order.
  bool Order(const Packing& target);
  const std::vector<Step>& steps() const { return steps_; }
  // After a failure: the pods that could not enter their nodes. They come from kNowhere.
  std::vector<Step> Stuck() const;

 private:
  // From the most careful to the least.
  enum class Care {
    kUnblockSafely,  // A pod leaves a blocked node for one that has room for all that will come.
    kUnblock,        // It leaves a blocked node for any.
    kAny,
  };

  void Start(const Packing& target);
  // Whether the pods that are to enter the node must wait for some to leave it.
  bool IsBlocked(NodeId node) const;
  bool MovePods(Care care);
  bool MoveOne(ShapeId shape, size_t leaver, Care care);
  bool PlacePending();
  void Make(const Step& step, size_t arrival);

  Packing now_;
  Random& random_;
  std::vector<ShapeId> shapes_;  // Those with pods still to go somewhere.
  IdVector<ShapeId, std::vector<NodeId>> leaving_;
  IdVector<ShapeId, std::vector<NodeId>> arriving_;
  IdVector<NodeId, std::vector<ShapeId>> expected_;  // Of the moves.
  NodeMask blocked_;
  std::vector<Step> steps_;
};

}  // namespace stowage::search
