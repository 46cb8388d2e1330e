#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rebalance/plan/pass.h"

namespace stowage {

// How to read a required anti-affinity term. The scheduler and the descheduler differ.
struct AntiAffinityReading {
  std::function<bool(const AffinityTerm&, const PodClass&)> selects;
  bool minds_unlabelled_node = false;  // Two pods on one node clash even where it lacks the topology key.
};

// Names a pod within `scope` that shares a domain with `pod` against one of its terms, or gives nothing.
std::optional<std::string> DescribeAntiAffinityClash(const Pass& pass, const PodScope& scope, PodId pod,
                                                     const AntiAffinityReading& reading);

}  // namespace stowage
