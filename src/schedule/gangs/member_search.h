#pragma once

#include <vector>

#include "schedule/gangs/demand.h"

namespace stowage {

// Finds nodes for the members of one part, through the real filters.
//
// It first places them one by one where the scheduler would, which is exact for alike members. If unlike ones do not
// all fit that way, it packs them tightly, and at last it backtracks, always on the member with the fewest nodes left.
// A member that has as many nodes as there are members to go cannot be crowded out, so each step has fewer choices
// than that: eight members take some thousands of steps at most, on any number of nodes.
class MemberSearch {
 public:
  // Backtracking spends `steps`, which several searches may share.
  MemberSearch(Scheduler& scheduler, const Demand::Part& part, int64_t& steps)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), part_(part), shared_steps_(steps) {}

  // Meets the needs on `nodes`, or else places nothing.
  bool Meet(Trial& trial, const NodeMask& nodes, const Needs& needs);
  // Places what it can toward the needs, and takes that off them.
  void Approach(Trial& trial, const NodeMask& nodes, Needs& needs);

 private:
  enum class Fit { kBestScore, kTightest };
  using Order = std::vector<const Demand::Shape*>;
  // What one shape has left while backtracking.
  struct Choice {
    std::span<const PodId> pods;
    NodeMask nodes;
  };

  Order LargestFirst() const;
  bool TryInOrder(Trial& trial, const NodeMask& nodes, Needs needs, const Order& order, Fit fit);
  void PlaceInOrder(Trial& trial, const NodeMask& nodes, Needs& needs, const Order& order, Fit fit);
  double RoomOn(NodeId node, const Demand::Shape& shape) const;
  bool HasEnoughInAll(const NodeMask& nodes, const Needs& needs) const;
  bool StartBacktracking(Trial& trial, const NodeMask& nodes, const Needs& needs);
  bool Backtrack(const Needs& needs, std::vector<Choice> choices);

  Scheduler& scheduler_;
  Cluster& cluster_;
  const Demand::Part& part_;
  int64_t& shared_steps_;
  int64_t steps_ = 0;
  NodeMask feasible_;  // Kept for its memory.
};

}  // namespace stowage
