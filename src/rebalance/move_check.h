#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/goal.h"
#include "rebalance/plan/landing.h"

namespace stowage {

// Judges the moves of a pass again, one at a time, on the live cluster.
//
// It asks the same goals, limits and verifier as the planner did, but runs no search. A check reads the pod, its
// workload, its node and the nodes that it may land on, so it costs about what planning that one move did.
class MoveCheck {
 public:
  struct Verdict {
    std::string refusal;    // Empty if the move still stands.
    bool may_pass = false;  // The refusal may end by itself, as replicas become ready.
    // Where the replacement is now expected. Absent where nothing replaces the pod, or the plan is not verified.
    std::optional<NodeId> node;
    NodeMask possible;  // Every node that the scheduler may pick.
    Replacement replacement;
    bool awaits_node = false;  // See Move.
  };

  // All three must outlive it. It sees later changes to the options' back-offs.
  MoveCheck(Scheduler& scheduler, const Policy& policy, const PlanOptions& options);

  // The move must come from a plan for the same policy. The cluster is left as it was.
  [[nodiscard]] Result<Verdict> Check(const Move& move);

  // Counts, with 1 or -1, a move whose turn is still to come. Other pods are kept off its node.
  void CountUpcoming(const Move& move, int delta) { pass_.progress().CountUpcoming(move, delta); }
  void OnEviction(const Move& move);
  // The replacement has landed on `node`, and not where OnEviction was told.
  void OnLandingElsewhere(const Move& move, std::string_view node) { pass_.progress().Redirect(move, node); }
  // Call it before the cluster removes the node.
  void OnNodeRemoval(NodeId node) { pass_.progress().OnNodeRemoval(node); }

 private:
  std::vector<TerminatingPod> TakeOffEvicted(Trial& trial, NodeId from) const;
  Verdict Judge(const Move& move, PodId pod, std::span<const TerminatingPod> terminating);

  Pass pass_;
  std::vector<std::unique_ptr<Goal>> goals_;
  std::deque<std::string> latest_evicted_;
};

}  // namespace stowage
