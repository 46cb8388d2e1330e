#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "controllers/quota.h"
#include "status/risks.h"

namespace stowage {

using QuotasByNamespace = std::map<std::string_view, Quotas>;

// The workloads that have fewer pods than their controllers want. Pods that the API server refuses never exist, so no
// list of Pending pods shows them. `quotas` must have been charged with the pods that do.
std::vector<Risk> FindUncreatedPods(const Cluster& cluster, const PodScope& scope, const QuotasByNamespace& quotas);

}  // namespace stowage
