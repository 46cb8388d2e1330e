#pragma once

#include "rebalance/plan/pass_result.h"
#include "report/output.h"

namespace stowage {

class Cluster;

// For people. Unless the output lists all, it leaves out the nodes that need nothing and cuts long lists short.
// `cluster` is the one that the plan was made on.
void PrintPlan(const Cluster& cluster, const Plan& plan, Output& out);

// What became of a plan that has been printed.
void PrintPassResult(const PassResult& result, Output& out);

// Each writes members of an object that is open.
void WriteMove(const Move& move, JsonWriter& json);
void WritePassResult(const PassResult& result, JsonWriter& json);

// With a `result`, the member `applied` says what became of each move.
void WritePlan(const Plan& plan, const PassResult* result, Output& out);

}  // namespace stowage
