#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/optimize/node_use.h"
#include "rebalance/policy/search_args.h"

namespace stowage {

struct FreeRoom {
  int64_t cpu = 0;
  int64_t memory = 0;
  double gpus = 0;
};

// The nodes of a pool, of a zone, of both, or of the whole cluster.
struct NodeTotals {
  struct LargestPod {
    std::string node;
    FreeRoom room;
    double size = 0;                  // The CPU of the largest pod that has CPU and memory in its node's proportion.
    std::vector<std::string> taints;  // Those that it would have to tolerate.
  };

  std::string pool;
  std::string zone;
  size_t nodes = 0;
  size_t unavailable = 0;  // Cordoned, not ready, under pressure or being removed. They have no room to give.
  size_t priced = 0;
  double hourly_cost = 0;
  NodeUse use;
  std::optional<LargestPod> largest_pod;  // On a tainted node only if no other has room.
  // Free, but on nodes where their pool's median pod does not fit. GPUs are also stranded where they are too few for
  // the largest Pending pod that the pool could hold.
  FreeRoom stranded;

  void Add(const NodeTotals& other);
};

// Each list is in order of name.
struct NodeOverview {
  NodeTotals cluster;
  std::vector<NodeTotals> pools;
  std::vector<NodeTotals> zones;
  std::vector<NodeTotals> zones_of_pools;
};

NodeOverview SurveyNodes(const Cluster& cluster, std::string_view pool_label, const Prices& prices);

}  // namespace stowage
