#pragma once

#include <functional>
#include <string_view>

namespace stowage::bench {

// A List as `kubectl get nodes,replicasets,pods -A -o json --show-managed-fields` prints it, about 13 kB a pod.
// Apps have 30 replicas, and one pod in ten is pending.
void WriteDump(int nodes, int pods, const std::function<void(std::string_view)>& write);

}  // namespace stowage::bench
