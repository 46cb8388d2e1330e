#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalance/optimize/search_meter.h"
#include "rebalance/plan/move_planner.h"

namespace stowage {

struct WantedMove {
  PodId pod{};
  std::optional<NodeId> to;  // Absent leaves the choice to the pod's profile.
  int32_t wave = 0;          // Known once it has been made.
};

// A wanted move that was not made as it was asked for.
struct MissedMove {
  WantedMove move;
  std::optional<std::string> refusal;  // Why the pod stays. Absent if it went to another node.
  bool must_stay = false;              // No other node would have done.
};

// Makes a search's moves on the real model, each through the limits and the verifier, and adds them to the plan.
// The caller takes them back with a savepoint.
class Replay {
 public:
  // All three must outlive it.
  Replay(Goal& goal, MovePlanner& planner, SearchMeter& meter)
      : goal_(goal), planner_(planner), meter_(meter), cluster_(goal.pass().scheduler().cluster()) {}

  // Fills each wave with the moves that the limits allow and that need no other to go first. A pod that its node
  // refuses is tried on all others at the end. See MoveVerifier::Request for `draw`.
  std::vector<MissedMove> Play(std::vector<WantedMove> moves, uint64_t draw = 0);
  // Makes moves again that Made gave, on the cluster as it then was.
  void Repeat(std::span<const WantedMove> moves);
  // The plan's moves, from this one on.
  std::vector<WantedMove> Made(size_t first) const;

  // Cordons the nodes as kubectl and the node controller would, or lifts such cordons, within the open savepoint.
  void SetCordoned(const NodeMask& nodes, bool is_cordoned);

 private:
  struct Failure {
    std::string reason;
    bool must_stay = false;
  };

  // Returns the moves that must wait for the next wave.
  std::vector<WantedMove> PlayWave(std::span<const WantedMove> moves, std::vector<MissedMove>& missed);
  std::optional<Failure> Make(const WantedMove& move);
  std::vector<TerminatingPod> LingeringFor(const WantedMove& move) const;
  bool GetsSameDevicesEitherWay(PodId pod);
  void FindLingering();

  Goal& goal_;
  MovePlanner& planner_;
  SearchMeter& meter_;
  Cluster& cluster_;
  uint64_t draw_ = 0;
  // The pods that the current wave has evicted, which may still hold their room, and their nodes.
  FlatMap<NodeId, std::vector<TerminatingPod>> lingering_;
  NodeMask lingering_on_;
};

}  // namespace stowage
