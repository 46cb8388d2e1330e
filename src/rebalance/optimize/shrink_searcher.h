#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/optimize/removal_rules.h"
#include "rebalance/optimize/searcher.h"
#include "rebalance/optimize/shrink_goal.h"
#include "rebalance/optimize/survival.h"

namespace stowage {

// Finds the nodes to free.
//
// The compact model knows neither a scheduler's scores nor what an outage does. So for a predicted plan, and for one
// that must survive, its solution is only a hint: the set of nodes is grown on the real model, a batch at a time.
class ShrinkSearcher final : public Searcher {
 public:
  ShrinkSearcher(ShrinkGoal& goal, MovePlanner& planner);

  // Leaves the best plan's moves in the planner, and its nodes in the goal. The outcome has no pools yet.
  ShrinkOutcome Run();

 private:
  static constexpr double kValueOfUnitCost = 1e6;

  std::unique_ptr<search::Objective> MakeObjective() override;
  void Try(const search::Solution& solution) override;
  std::string Describe(int64_t value) const override;

  int64_t ValueOf(NodeId node) const;
  int64_t ValueOf(const NodeMask& nodes) const;
  NodeMask NodesOf(std::span<const search::PrizeId> prizes) const;
  bool IsEmpty(NodeId node) const;
  std::vector<WantedMove> MovesOff(const NodeMask& nodes) const;
  // Why the node cannot be tried beside those that are `freed` in `moves`, or nothing.
  std::optional<std::string> WhyNotBeside(const NodeMask& freed, size_t moves, NodeId node) const;
  std::optional<std::string> WhyStuck(std::span<const MissedMove> missed) const;

  void Begin(const NodeMask& freed);
  // Offers the open attempt, unless it does worse in an outage.
  std::optional<std::string> Offer();
  // Frees just these nodes, with every landing left to the pod's profile. Says why it cannot, if so.
  std::optional<std::string> TryNodes(const NodeMask& nodes);
  void FreeEmptyNodes();
  std::vector<NodeId> GrowthOrder(uint64_t round) const;
  void Grow(std::span<const NodeId> order);
  // Adds single nodes to the open attempt, and notes why the others cannot go.
  void FreeMore();
  void SetConditions();
  ShrinkOutcome Outcome() const;

  ShrinkGoal& shrink_;
  const ShrinkArgs& args_;
  const RemovalRules rules_;
  std::optional<Survival> survival_;
  bool is_priced_ = false;
  std::vector<NodeId> candidates_;  // By prize.
  std::optional<int64_t> bound_;
  NodeMask best_nodes_;
  FlatMap<NodeId, std::string> held_;     // In any plan.
  FlatMap<NodeId, std::string> refused_;  // When it was last tried.
};

}  // namespace stowage
