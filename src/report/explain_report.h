#pragma once

#include <string>

#include "explain/explanation.h"
#include "report/output.h"

namespace stowage {

// What a bound pod is doing: "runs on n1", or "is scheduled to n1 and has not started (ImagePullBackOff)".
std::string DescribeState(const Pod& pod);

// One entry of `pods`.
void WriteExplanation(const Cluster& cluster, const Explanation& explanation, JsonWriter& json);
// Its `nearest` and `fixes` members.
void WriteAdvice(const Cluster& cluster, const Explanation& explanation, JsonWriter& json);

// The verdict in a few words, for a cell of a table.
std::string SumUp(const Cluster& cluster, const Explanation& explanation);

// Shows the `top` best nodes of a pod that fits.
void PrintExplanation(const Cluster& cluster, const Explanation& explanation, size_t top, Output& out);

}  // namespace stowage
