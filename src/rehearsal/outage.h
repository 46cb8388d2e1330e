#pragma once

#include <span>
#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"

namespace stowage {

// The node controller and taint-based eviction, for nodes that stop answering.
class NodeController {
 public:
  explicit NodeController(const Cluster& cluster);

  // Taints the nodes, deletes their pods as each one's toleration ends, and lets the cluster settle.
  // `out_of_service` also has an administrator taint the nodes so, which ends their pods for good.
  void Lose(Rehearsal& rehearsal, std::span<const NodeId> nodes, bool out_of_service) const;

 private:
  struct Zone {
    int32_t nodes = 0;
    int32_t unready = 0;
  };

  // Why no pod is evicted from the lost nodes of each zone. Empty for a zone where they are.
  std::vector<std::string> WhyEvictionIsWithheld(const Cluster& cluster, std::span<const NodeId> lost) const;

  std::vector<Zone> zones_;
  IdVector<NodeId, size_t> zone_of_;
  bool knows_toleration_seconds_ = false;
};

}  // namespace stowage
