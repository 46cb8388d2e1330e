#pragma once

#include <memory>
#include <optional>
#include <string>

#include "framework/feasible_nodes.h"
#include "rebalance/plan/pass.h"
#include "rebalance/plan/strategy.h"

namespace stowage {

class MovePlanner;

// A move whose destinations are being judged. The pod is still on its node, and the replacement is pending.
struct Relocation {
  PodId pod{};
  PodId replacement{};  // Its requests and rules may differ from the pod's.
  NodeId from{};
  // For a steered move that is being checked again, and else null: the nodes that its pass takes pods from, but for the
  // one that the plan sends it to. A new choice of node should avoid them.
  const NodeMask* other_sources = nullptr;
  bool repairs = false;  // See Goal::Repairs.
};

// What a strategy wants of the cluster: why a pod must move, and where pods must not land.
//
// The planner asks it about every move, and MoveCheck asks again on the live cluster. So it holds no state of the
// search, and reads only what the one move concerns. What it needs of the whole cluster goes in MoveConditions.
class Goal {
 public:
  explicit Goal(const StrategyContext& context) : context_(context) {}
  Goal(const Goal&) = delete;
  virtual ~Goal() = default;

  const StrategyContext& context() const { return context_; }
  const Pass& pass() const { return context_.pass; }
  const Cluster& cluster() const { return context_.pass.cluster(); }

  // The search for its moves. Both must outlive it.
  virtual std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) = 0;

  // Whether its pods go for a fault of their own, and so need no better node.
  virtual bool Removes() const { return false; }
  // Whether the pod moves because it breaks a hard rule where it is.
  virtual bool Repairs(PodId /*pod*/) const { return false; }
  // Why a candidate on one of the pass's nodes should go, or nothing. Only a goal that removes is asked about finished
  // pods.
  virtual std::optional<std::string> EvictionReason(PodId pod) = 0;

  // Each reason given to `feasible` completes "node-1, which ...".
  // Drops the nodes where this strategy would want to move the pod again. It is asked about every strategy's moves.
  virtual void VetoDestinations(const Relocation& /*move*/, FeasibleNodes& /*feasible*/) {}
  // Drops the nodes that would not serve one of its own moves.
  virtual void FilterDestinations(const Relocation& /*move*/, FeasibleNodes& /*feasible*/) {}
  // For any steered move: narrows the acceptable nodes to those that it likes best. It leaves at least one.
  virtual void PreferDestinations(NodeMask& /*nodes*/) {}

  // The thresholds that it now goes by, if it has any.
  virtual UtilizationBounds Bounds() const { return {}; }
  // The cluster has changed since it was last asked: it forgets what it had cached, and goes by these thresholds.
  virtual void Reset(const UtilizationBounds& /*bounds*/) {}
  // One of its own moves is about to be checked again.
  virtual void Recall(const MoveConditions& /*conditions*/) {}
  // Why a planned move must not be made, although the pod has an EvictionReason still. Or nothing.
  virtual std::optional<std::string> WhyNotNow(PodId /*pod*/, const MoveConditions& /*conditions*/) {
    return std::nullopt;
  }

 private:
  const StrategyContext& context_;
};

}  // namespace stowage
