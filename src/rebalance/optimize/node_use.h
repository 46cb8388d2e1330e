#pragma once

#include <cstdint>
#include <optional>

#include "cluster/cluster.h"

namespace stowage {

// One resource of some nodes, in the scheduler's units. GPUs are in cards.
struct ResourceUse {
  double allocatable = 0;
  double requested = 0;
  double measured = 0;
  double allocatable_where_measured = 0;

  // Each is absent where there is nothing to take a share of.
  std::optional<double> RequestedPercent() const;
  std::optional<double> MeasuredPercent() const;
  void Add(const ResourceUse& other);
};

// How full some nodes are. Every table and page takes its shares from here, so that they agree.
struct NodeUse {
  ResourceUse cpu;
  ResourceUse memory;
  ResourceUse gpus;  // The healthy cards, of any maker.
  int64_t idle_gpus = 0;

  void Add(const NodeUse& other);
};

NodeUse UseOfNode(const Cluster& cluster, NodeId node);
NodeUse UseOfNodes(const Cluster& cluster, const NodeMask& nodes);

}  // namespace stowage
