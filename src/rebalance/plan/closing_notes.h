#pragma once

#include "rebalance/plan/pass.h"

namespace stowage {

// Adds what a reader could not tell from the moves: which of them may surprise, or why there are none.
// The cluster must be as it was before the plan.
void AddClosingNotes(const Pass& pass, Plan& plan);

}  // namespace stowage
