#pragma once

#include <vector>

#include "schedule/scheduler.h"

namespace stowage {

// The pods to preempt so that the kubelet can grant a bound pod's deferred resize. Only requests count, and only the
// pod's own node. Empty where none need go, or where that would not be enough.
std::vector<PodId> VictimsForResize(Scheduler& scheduler, PodId pod);

}  // namespace stowage
