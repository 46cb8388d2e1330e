#pragma once

#include <string_view>

#include "model/node.h"

namespace stowage {

// May be empty.
inline std::string_view InstanceTypeOf(const Node& node) {
  const std::string_view type = node.meta.labels.Value("node.kubernetes.io/instance-type");
  return type.empty() ? node.meta.labels.Value("beta.kubernetes.io/instance-type") : type;
}

// The value of `label`, which --pool-label gives. With none, that of the first label by which Karpenter, EKS, GKE, AKS
// or kOps name a pool, else the instance type. Empty for a node in no pool.
inline std::string_view PoolOf(const Node& node, std::string_view label = {}) {
  if (!label.empty()) return node.meta.labels.Value(label);
  for (const std::string_view key :
       {"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
        "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "agentpool", "kops.k8s.io/instancegroup",
        "pool"}) {
    if (const std::string* pool = node.meta.labels.Find(key)) return *pool;
  }
  return InstanceTypeOf(node);
}

}  // namespace stowage
