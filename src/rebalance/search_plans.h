#pragma once

#include <optional>

#include "rebalance/planner.h"
#include "schedule/engine.h"

// Plans whose one strategy is a search, as `shrink` and `make-room` make them.
namespace stowage {

// `base` with that strategy in place of its own. The evictor is that of the profile which enables the strategy, else
// that of the first.
Policy PolicyForSearch(Policy base, StrategyArgs args);

// Plans with such a policy. A predicted plan gives part of its limit to a steered one, to say what steering would add.
[[nodiscard]] Result<Plan> PlanSearch(Engine& engine, Policy policy, PlanOptions options);

// A steered plan after which this pending pod fits, if a short search finds one.
std::optional<Plan> PlanRoomFor(Engine& engine, PodId pod, Time now);

}  // namespace stowage
