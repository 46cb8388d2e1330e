#include "rebalance/strategies/goals.h"

#include <variant>

namespace stowage {

std::vector<std::unique_ptr<Goal>> MakeGoals(const Pass& pass) {
  std::vector<std::unique_ptr<Goal>> goals;
  for (const StrategyContext& context : pass.strategies())
    goals.push_back(std::visit([&](const auto& args) { return MakeGoal(context, args); }, context.entry.args));
  return goals;
}

}  // namespace stowage
