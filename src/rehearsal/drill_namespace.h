#pragma once

#include "rehearsal/drain.h"
#include "rehearsal/drill.h"

namespace stowage {

// Drops the findings that are not of the result's namespace. Where another's bare pod keeps a node from being drained,
// the namespace's workloads on that node have not been tried, and become unknown.
void KeepToNamespace(Rehearsal& rehearsal, const DrainOutcome& drained, DrillResult& result);

}  // namespace stowage
