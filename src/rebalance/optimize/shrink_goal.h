#pragma once

#include "rebalance/optimize/search_goal.h"

namespace stowage {

// Frees the nodes that cost most. They are the ones that it closes.
class ShrinkGoal final : public SearchGoal {
 public:
  ShrinkGoal(const StrategyContext& context, const ShrinkArgs& args) : SearchGoal(context), args_(args) {}

  const ShrinkArgs& args() const { return args_; }

  std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) override;
  std::optional<std::string> EvictionReason(PodId pod) override;
  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override;
  std::optional<std::string> WhyNotNow(PodId pod, const MoveConditions& conditions) override;

 private:
  const ShrinkArgs& args_;
};

// Why the node cannot be emptied by evicting those of `leaving`, or nothing. It names a pod.
std::optional<std::string> WhyNotEmptiedBy(const StrategyContext& context, NodeId node,
                                           std::span<const std::string> leaving);

}  // namespace stowage
