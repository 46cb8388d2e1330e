#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/plan/plan_options.h"

namespace stowage {

// Keeps the room that a steered plan makes for the pods that it is made for. The scheduler drops the nomination of a
// pod that does not fit yet, so a stand-in holds each place until the moves are over. A hold lives in memory alone.
class RoomHolds {
 public:
  explicit RoomHolds(Cluster& cluster) : cluster_(cluster) {}
  RoomHolds(const RoomHolds&) = delete;
  ~RoomHolds();

  bool empty() const { return holds_.empty(); }
  void Expect(const RoomOutcome& room);
  // Also gives up the places of pods that no longer wait.
  void HoldAllBut(const NameSet& nodes);
  // Ends every hold, and nominates each pod to its place.
  void HandOver();

 private:
  struct Hold {
    std::string pod;
    std::string node;
    std::optional<PodId> stand_in;
  };

  std::optional<PodId> FindWaiting(const Hold& hold) const;
  void Release(Hold& hold);

  Cluster& cluster_;
  std::vector<Hold> holds_;
};

}  // namespace stowage
