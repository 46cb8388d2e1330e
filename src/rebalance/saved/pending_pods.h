#pragma once

#include <map>
#include <string>

#include "rebalance/saved/saved_plan.h"
#include "schedule/scheduler.h"

// What a saved plan means for the pods that wait for a node. Each question leaves the cluster as it was, and is asked
// of it as LookAhead shows it.
namespace stowage {

// Lifts the plan's own cordons, and takes off the pods that are terminating.
void LookAhead(const SavedPlan& saved, Trial& trial);

// Those of the `freed` nodes without which a pod would stay Pending, by name, each with the reason.
std::map<std::string, std::string> NodesThatPendingPodsNeed(const SavedPlan& saved, Scheduler& scheduler,
                                                            const NodeMask& freed);

// The pods that the plan makes room for and that still have none, each with the reason.
std::map<std::string, std::string> PodsLeftWithoutRoom(const SavedPlan& saved, Scheduler& scheduler);

}  // namespace stowage
