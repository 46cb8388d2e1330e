#pragma once

#include <string>
#include <vector>

#include "schedule/scheduler.h"

namespace stowage {

struct Placement {
  PodId pod{};
  NodeId node{};
  std::vector<PodId> preempted;
  int32_t broken_budgets = 0;
  AllocationPtr allocation;
};

struct PodMessage {
  PodId pod{};
  std::string text;
};

struct BatchResult {
  std::vector<Placement> placements;      // In order of decision.
  std::vector<PodMessage> unschedulable;  // Each message is true of the cluster as the batch left it.
  std::vector<PodMessage> skipped;
};

// The pending pods in the order of the queue: by rank, then creation time, then input order.
// A gang's pods are together, at its QueueRank.
std::vector<PodId> PendingInQueueOrder(const Scheduler& scheduler);

// Places every pending pod that fits, for good. A pod that does not is tried again after changes that could help it.
BatchResult SchedulePending(Scheduler& scheduler);

}  // namespace stowage
