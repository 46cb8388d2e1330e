#pragma once

#include <memory>
#include <vector>

#include "schedule/gangs/demand.h"

namespace stowage {

// Placed pods that are weighed together when room is made: a pod, or all that a gang has placed.
struct VictimUnit {
  std::vector<PodId> pods;
  Disruption disruption = Disruption::kSingle;
  std::shared_ptr<const Gang> gang;  // Null if it is none.
  bool is_leaving = false;           // It is being deleted already.
};

// Those of `nodes` that some pod of the demand could use if other pods left.
NodeMask UsableNodes(Scheduler& scheduler, const Demand& demand, const NodeMask& nodes);

// What `rule` lets a preemptor take that has a pod on `nodes`, least important first: pods that are leaving, and then
// by what disruption budgets and the rule can spare, by priority, single pods before gangs, and the young before the
// old.
std::vector<VictimUnit> ListVictims(const Cluster& cluster, const Demand& demand, const NodeMask& nodes,
                                    VictimRule& rule);

// The pods of each of `nodes` that may leave some day, beginning with the node that is nearest to being free.
std::vector<VictimUnit> ListTenants(const Cluster& cluster, const Demand& demand, const NodeMask& nodes);

// Tells `rule` of these victims, and returns whether it can spare them.
bool CountAgainst(VictimRule& rule, const Cluster& cluster, std::span<const PodId> victims);

}  // namespace stowage
