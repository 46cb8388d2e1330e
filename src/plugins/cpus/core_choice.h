#pragma once

#include "plugins/cpus/core_count.h"

namespace stowage {

// The cores for one replica, or nothing if none fits. It prefers sibling threads and the least free cores, but never at
// the cost of a later replica: CountReplicas falls by exactly one.
std::optional<PinnedCores> ChooseCores(CorePool pool, const CoreRequest& request);

// `cores` are in order of id. A core that is not listed is passed over, and none goes below zero.
void TakePieces(std::span<Core> cores, const PinnedCores& pin, int64_t base);

}  // namespace stowage
