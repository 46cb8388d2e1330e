#pragma once

#include <array>
#include <map>
#include <vector>

#include "cluster/cluster.h"
#include "plugins/devices/packing/free_share_values.h"

namespace stowage {

// What the cluster's running and pending GPU pods ask for. Amounts of GPU are in percent of a GPU.
struct GpuMix {
  // The resources that a GPU is of no use without.
  static constexpr std::array kHostResources = {ResourceId::kCpu, ResourceId::kMemory};

  struct HostUse {
    double per_percent = 0;  // How much of the resource comes with a percent of GPU.
    double variance = 0;     // Of the GPU that a given amount of it feeds, for each percent fed.
  };
  // The pods that may go to the same nodes.
  struct EligibleGroup {
    NodeMask nodes;
    double percent = 0;
  };

  size_t effort = 0;  // What counting it took, in visits to a pod.
  double total_percent = 0;
  BySize pods_by_share{};
  std::map<int64_t, double> percent_by_gpus;  // Of the pods that take several GPUs.
  std::array<HostUse, kHostResources.size()> host_use;
  std::vector<EligibleGroup> groups;

  // Linear in the cluster's pods. `most_gpus` is the number on the largest node.
  static GpuMix Of(const Cluster& cluster, int32_t most_gpus);
};

}  // namespace stowage
