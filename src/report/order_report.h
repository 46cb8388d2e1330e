#pragma once

#include "rebalance/policy/eviction_order.h"
#include "report/output.h"

namespace stowage {

// Lists `pods` in eviction order, each with the key that puts it before the next.
void ReportOrder(const Cluster& cluster, std::span<const PodId> pods, const EvictionOrder& order,
                 const ResourceList& excess, Output& out);

}  // namespace stowage
