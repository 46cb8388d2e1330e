#pragma once

#include "report/html/fullness.h"

// Each command's result as a Page.
namespace stowage {

class Scheduler;
struct Blueprint;
struct DeployPlan;
struct Plan;
struct ScheduleOutcome;

// These two take the cluster as the command left it, and how it stood `before`.
Page SchedulePage(Scheduler& scheduler, const Fullness& before, const ScheduleOutcome& outcome);
Page DeployPage(const Cluster& cluster, const Fullness& before, const Blueprint& blueprint, const DeployPlan& plan);

// This takes the cluster as it was planned on, and leaves it so.
Page RebalancePage(Scheduler& scheduler, const Plan& plan);

}  // namespace stowage
