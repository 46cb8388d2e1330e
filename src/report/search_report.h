#pragma once

#include <string>
#include <vector>

#include "rebalance/plan/outcomes.h"
#include "report/output.h"
#include "report/plan_lists.h"

// The results of `shrink` and `make-room`. Unless the output lists all, long lists are cut short.
namespace stowage {

void PrintSearchPlan(const Cluster& cluster, const Plan& plan, Output& out);
void WriteSearchPlan(const Plan& plan, Output& out);

// The part of those that is not about moves, for a policy that runs Shrink or MakeRoom among others.
void PrintSearchOutcomes(const Plan& plan, PlanLists& lists, Output& out);
void WriteSearchOutcomes(const Plan& plan, Output& out);

// What the table and the page both say.
std::string HeadlineOf(const ShrinkOutcome& outcome);
std::string HeadlineOf(const RoomOutcome& outcome);
// How good the plan is known to be, and what steering would add.
std::string RemarksOn(const ShrinkOutcome& outcome);
std::string RemarksOn(const RoomOutcome& outcome);
// Pool, nodes, cost, CPU, memory and GPU, each before and after.
std::vector<std::string> PoolCells(const PoolChange& change, bool is_priced);

}  // namespace stowage
