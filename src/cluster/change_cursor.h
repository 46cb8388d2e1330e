#pragma once

#include <optional>

#include "cluster/cluster.h"

namespace stowage {

// Keeps an index over all nodes in step with the cluster, at the cost of the nodes that changed.
class ChangeCursor {
 public:
  explicit ChangeCursor(const Cluster& cluster) : cluster_(cluster) {}

  // Whether there has been exactly one change, which an index may then apply rather than redo its node.
  bool IsOneBehind() const { return cluster_.fast_paths().caches && position_ == cluster_.changes().position() - 1; }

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
