#pragma once

#include "rebalance/plan/pass.h"

namespace stowage {

// The pods that the descheduler would evict in one pass, wherever their replacements may land.
// Each plugin runs once, to its end, and sees the cluster as it was but for the pods that are already evicted.
Plan PlanAsDescheduler(Pass& pass);

}  // namespace stowage
