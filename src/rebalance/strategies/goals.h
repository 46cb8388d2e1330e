#pragma once

#include <memory>
#include <vector>

#include "rebalance/plan/goal.h"

namespace stowage {

// One for each of the pass's strategies, in their order.
std::vector<std::unique_ptr<Goal>> MakeGoals(const Pass& pass);

// Each is defined in the strategy's own file.
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const LowNodeUtilizationArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const HighNodeUtilizationArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const RemoveDuplicatesArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const TopologySpreadArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const NodeTaintsArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const NodeAffinityArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const PodAntiAffinityArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const RemovalArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const ShrinkArgs& args);
std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const MakeRoomArgs& args);

}  // namespace stowage
