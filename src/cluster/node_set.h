#pragma once

#include <optional>

#include "cluster/node_table.h"

namespace stowage {

// Which nodes count. The default takes them all.
struct NodeQuery {
  Selector selector;
  Shared<NodeConstraints> constraints;
  std::optional<Shared<Tolerations>> tolerations;  // If given, nodes that bar a pod with these are left out.
  bool only_ready = false;

  bool TakesAll() const {
    return selector.SelectsEverything() && !constraints->RestrictsNodes() && !tolerations && !only_ready;
  }
  uint64_t hash() const;
  bool operator==(const NodeQuery&) const = default;
};

// The nodes that a query takes. When it is read, it first looks again at the nodes that have changed.
class NodeSet {
 public:
  NodeSet(const NodeTable& nodes, NodeQuery query) : nodes_(nodes), query_(std::move(query)) {}

  const NodeMask& mask() const {
    if (epoch_ != nodes_.epoch()) CatchUp();
    return mask_;
  }

 private:
  bool Takes(const Node& node) const;
  void CatchUp() const;

  const NodeTable& nodes_;
  NodeQuery query_;
  mutable std::optional<uint64_t> epoch_;
  mutable NodeMask mask_;
};

}  // namespace stowage
