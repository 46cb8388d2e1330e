#pragma once

#include <string>
#include <vector>

#include "rebalance/policy/policy_fields.h"
#include "schedule/scheduler.h"

namespace stowage {

// Something that is stuck, or would be after an ordinary event.
struct Risk {
  std::string kind;  // Of the object, such as "Deployment" or "PodDisruptionBudget".
  std::string name;
  size_t pods = 0;  // How many it concerns.
  std::string reason;
  std::string command;  // The one that goes deeper.
};

// Each list has the gravest first.
struct Risks {
  std::vector<Risk> pending;
  std::vector<Risk> preempted;     // Running, but Pending pods would take their place.
  std::vector<Risk> concentrated;  // Workloads of several replicas that are all in one zone, or on one node.
  std::vector<Risk> budgets;       // They allow no disruption.
  std::vector<Risk> quotas;        // They are nearly spent.
  size_t pods_that_would_fit = 0;  // Pending, but the scheduler has room for them.
  size_t single_replicas = 0;      // Workloads that have only one pod.
};

// To tell which Pending pods are stuck it schedules them all, and it leaves the others placed.
Risks FindRisks(Scheduler& scheduler, const PodScope& scope);

}  // namespace stowage
