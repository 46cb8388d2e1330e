#pragma once

#include <span>

#include "explain/explanation.h"
#include "report/html/page.h"
#include "schedule/pod_lookup.h"

namespace stowage {

// Replicas that get one answer, which is that of the first.
struct ExplainedPods {
  WorkloadPods replicas;
  Explanation explanation;
};

Page ExplainPage(const Cluster& cluster, std::span<const ExplainedPods> groups);

}  // namespace stowage
