#pragma once

#include <algorithm>
#include <optional>

#include "cluster/cluster.h"

namespace stowage {

// Keeps an index over all nodes in step with the cluster, at the cost of the nodes that changed.
class ChangeCursor {
 public:
  explicit ChangeCursor(const Cluster& cluster) : cluster_(cluster) {}

  // For `redo`: whether the node is known to have changed just once, so that an index may apply that change alone.
  bool HasChangedOnce(NodeId node) const {
    constexpr size_t kFewChanges = 32;
    const auto changed =
        position_ && cluster_.fast_paths().caches ? cluster_.changes().Since(*position_) : std::nullopt;
    return changed && changed->size() <= kFewChanges && std::ranges::count(*changed, node) == 1;
  }

  // Calls `redo` once for each node that has come or changed since the last call. Nodes that have gone are passed over.
  template <class Redo>
  void CatchUp(Redo redo) {
    const ChangeLog& log = cluster_.changes();
    const NodeMask& nodes = cluster_.nodes().all();
    if (position_ && cluster_.fast_paths().caches) {
      log.ForEachSince(*position_, [&](NodeId node) {
        if (nodes.Has(node)) redo(node);
      });
    } else {
      for (const NodeId node : nodes) redo(node);
    }
    position_ = log.position();
  }

 private:
  const Cluster& cluster_;
  std::optional<uint64_t> position_;
};

}  // namespace stowage
