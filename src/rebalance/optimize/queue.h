#pragma once

#include <functional>
#include <string>
#include <vector>

#include "schedule/batch.h"

// The pending pods, as the searches see them. Nothing here preempts.
namespace stowage {

// Pods that are placed together or not at all: those that bring a gang to its minimum, or else one pod.
struct Waiter {
  std::vector<PodId> pods;
  int64_t priority = 0;
  std::string topology;  // A node label of which they must all share one value. May be empty.
};

struct PendingQueue {
  std::vector<Waiter> waiters;      // In the scheduler's order.
  std::vector<PodMessage> skipped;  // Those that more room would not help.
};

// Where a gang has members to spare, its minimum is made of those that are `favoured`, as far as they go.
PendingQueue ReadQueue(Scheduler& scheduler, const std::function<bool(PodId)>& is_favoured = {});

// Places all its pods on the best of `nodes`, or changes nothing.
bool PlaceWaiter(Scheduler& scheduler, Trial& trial, const Waiter& waiter, NodeMask nodes);
// Why PlaceWaiter fails on all nodes.
std::string WhyUnplaced(Scheduler& scheduler, const Waiter& waiter);

// Places those that fit, in order, and returns them.
std::vector<const Waiter*> PlaceWaiters(Scheduler& scheduler, Trial& trial, std::vector<const Waiter*> waiters);
void PlaceQueue(Scheduler& scheduler, Trial& trial);

}  // namespace stowage
