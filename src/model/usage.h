#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/resources.h"

namespace stowage {

// Measured usage from metrics.k8s.io.
struct NodeMetrics {
  ObjectMeta meta;
  ResourceList usage;
  std::optional<Time> sampled;
};

struct PodMetrics {
  ObjectMeta meta;
  ResourceList usage;  // The sum over its containers.
  std::optional<Time> sampled;
};

// Koordinator's NodeMetric, named after its node.
struct KoordNodeMetric {
  struct PodUsage {
    std::string pod_key;
    ResourceList usage;
  };

  ObjectMeta meta;
  std::optional<Time> updated;
  ResourceList node_usage;
  ResourceList system_usage;
  std::vector<PodUsage> pods;
};

}  // namespace stowage
