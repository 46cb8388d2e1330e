#pragma once

#include <array>
#include <vector>

#include "cluster/cluster.h"
#include "dra/pool_use.h"
#include "plugins/devices/gpus/gpus.h"
#include "rebalance/optimize/node_use.h"
#include "report/html/page.h"

namespace stowage {

// How full each node and GPU card is at one moment, kept to compare with a later one. The nodes must stay the same.
class UtilizationBaseline {
 public:
  explicit UtilizationBaseline(const Cluster& cluster);

  // Each compares the cluster as it now stands.
  Page::Load Requests(const Cluster& now) const;
  // The CPU, memory and GPUs of the whole cluster before, and of the nodes that are `staying` now.
  void AddFigures(const Cluster& now, const NodeMask& staying, Page& page) const;
  void AddFigures(const Cluster& now, Page& page) const { AddFigures(now, now.nodes().all(), page); }
  // The cards, and the devices of dynamic resource allocation.
  void AddGpus(const Cluster& now, const NodeMask& staying, Page& page) const;
  void AddGpus(const Cluster& now, Page& page) const { AddGpus(now, now.nodes().all(), page); }

 private:
  void AddDevices(const Cluster& now, const NodeMask& staying, Page& page) const;

  static constexpr std::array kShown = {ResourceId::kCpu, ResourceId::kMemory, ResourceId::kPods};

  IdVector<NodeId, std::array<int64_t, kShown.size()>> requested_;
  IdVector<NodeId, std::vector<Gpu>> gpus_;
  dra::PoolUses pools_;
  NodeUse total_;
};

// "3 → 0", or "3" where nothing changed.
std::string DescribeChange(std::string_view before, std::string_view after);
// "cpu" as a heading.
std::string TitleOfResource(std::string_view resource);

}  // namespace stowage
