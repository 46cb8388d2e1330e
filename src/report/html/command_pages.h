#pragma once

#include "report/html/utilization_baseline.h"

// Each command's result as a Page.
namespace stowage {

class Scheduler;
struct WorkloadTemplate;
struct DeployPlan;
struct Plan;
struct ScheduleOutcome;

// These two take the cluster as the command left it, and how it stood `before`.
Page SchedulePage(Scheduler& scheduler, const UtilizationBaseline& before, const ScheduleOutcome& outcome);
Page DeployPage(const Cluster& cluster, const UtilizationBaseline& before, const WorkloadTemplate& workload_template,
                const DeployPlan& plan);

// This takes the cluster as it was planned on, and leaves it so.
Page RebalancePage(Scheduler& scheduler, const Plan& plan);
// The part of it that says what Shrink and MakeRoom achieved.
void AddSearchOutcomes(const Plan& plan, Page& page);

}  // namespace stowage
