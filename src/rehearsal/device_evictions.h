#pragma once

#include <set>
#include <string>

#include "cluster/cluster.h"
#include "dra/devices.h"

namespace stowage {

// The keys of the pods that applying this rule may evict. It errs toward more: the rule's class and selectors are not
// read, nor are tolerations, which may run out. A pod whose claim is not in the input may have any device.
std::set<std::string> PodsThatRuleMayEvict(const dra::DeviceTaintRule& rule, const Cluster& cluster);

}  // namespace stowage
