#pragma once

#include <span>
#include <vector>

#include "rebalance/policy/strategy_args.h"

namespace stowage {

// A plugin that a policy may enable.
struct StrategyKind {
  std::string_view name;
  bool balances = false;  // Whether its extension point is `balance` or `deschedule`.
  // Reads its args, and notes in `metrics` what it needs measured. Faults go to the Field's document.
  // Most plugins make one strategy.
  std::vector<StrategyArgs> (*decode)(Field args, MetricsSources& metrics) = nullptr;
};

std::span<const StrategyKind> StrategyKinds();

}  // namespace stowage
