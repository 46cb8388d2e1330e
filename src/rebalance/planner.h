#pragma once

#include "decode/scheduler_config.h"
#include "rebalance/plan/plan_options.h"
#include "rebalance/policy/policy.h"
#include "schedule/scheduler.h"

namespace stowage {

SamplePercents SamplePercentsOf(const SchedulerConfig& config);

// A verified plan goes on until no strategy has a move left. The cluster is left as it was.
[[nodiscard]] Result<Plan> PlanRebalance(Scheduler& scheduler, const Policy& policy, const PlanOptions& options);

// The thresholds that each of the policy's strategies would go by in a plan made now.
[[nodiscard]] Result<std::vector<UtilizationBounds>> CurrentBounds(Scheduler& scheduler, const Policy& policy,
                                                                   const PlanOptions& options);

}  // namespace stowage
