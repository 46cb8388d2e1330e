#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// A sentence for each claim that keeps the pod off every node. kube-scheduler's message names neither most such claims
// nor what they wait for.
std::vector<std::string> ExplainUnreadyClaims(const PodClass& pod, const ObjectStore& objects);

}  // namespace stowage
