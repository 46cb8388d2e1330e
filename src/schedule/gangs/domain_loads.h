#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// How full each topology domain is, as a Cluster::index. It reads again only the nodes that have changed.
class DomainLoads {
 public:
  using Request = std::pair<ResourceId, double>;

  explicit DomainLoads(const Cluster& cluster) : cluster_(cluster) {}

  // The domains of a node label, beginning with the one that `requests` would leave fullest: by the mean, over those
  // resources, of the share of the domain's allocatable that is requested.
  std::vector<Domain> FullestFirst(const std::string& label_key, std::span<const Request> requests);

 private:
  struct Load {
    __int128_t allocatable = 0;
    __int128_t requested = 0;
  };
  struct Column {
    std::optional<uint64_t> nodes_epoch;
    uint64_t position = 0;  // In the cluster's ChangeLog.
    IdVector<NodeId, Load> nodes;
    IdVector<Domain, Load> domains;
  };

  const Column& ColumnOf(const std::string& label_key, ResourceId resource);

  const Cluster& cluster_;
  uint64_t counts_epoch_ = 0;
  FlatMap<std::string, std::map<ResourceId, Column>> columns_;
};

}  // namespace stowage
