#pragma once

#include "rebalance/saved/resume.h"

namespace stowage {

// What applying a saved plan would do now, if each replacement landed where it is expected and became ready. A move
// that stands has the outcome kEvicted. `policy` is the plan's own. The cluster is left as it was.
[[nodiscard]] Result<AppliedPlan> PreviewPlan(const SavedPlan& saved, Scheduler& scheduler, const Policy& policy,
                                              const PlanOptions& options);

}  // namespace stowage
