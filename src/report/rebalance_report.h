#pragma once

#include "rebalance/plan.h"
#include "report/output.h"

namespace stowage {

// For people. Without `in_full`, it leaves out the nodes that need nothing and cuts long lists short.
void PrintPlan(const Plan& plan, bool in_full, Output& out);

// The plan's members, into a JSON object that is open.
void WritePlan(const Plan& plan, Output& out);
void WriteMove(const Move& move, JsonWriter& json);

}  // namespace stowage
