#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cluster/node_set.h"

namespace stowage {

// How many pods of some kind each domain of a topology holds.
// Domains with the same count share a level, so a reader does one mask operation for each distinct count, however many
// pods and nodes there are.
//
// A node's pods must be taken out before the node changes, and put back after. No domain's count then depends on a node
// that has changed, so such nodes are put in their levels only when the counts are next used.
class DomainCounts {
 public:
  struct Level {
    int32_t count = 0;
    int32_t domains = 0;
    NodeMask nodes;  // All the nodes of those domains.
  };

  // Only pods on `counted` nodes count; null stands for all nodes. All three must outlive it.
  DomainCounts(const NodeTable& table, const Topology& topology, const NodeSet* counted)
      : table_(table), topology_(topology), counted_(counted), epoch_(table.epoch()) {}

  const Topology& topology() const { return topology_; }
  const NodeSet* counted() const { return counted_; }
  // The nodes on which pods count, if they have the label.
  const NodeMask& nodes() const { return counted_ ? counted_->mask() : table_.all(); }
  // How many domains have such a node.
  int32_t domains() const;

  // By rising count. Empty domains have no level.
  std::span<const Level> levels() const {
    if (epoch_ != table_.epoch()) CatchUp();
    return levels_;
  }
  bool empty() const { return levels_.empty(); }
  // The pods in this node's domain.
  int32_t At(NodeId node) const;
  // The count of the emptiest of this many domains, and of the fullest.
  int32_t Least(int32_t domains) const;
  int32_t Most() const { return empty() ? 0 : levels_.back().count; }
  // Sets `nodes` to those whose domain holds any.
  void GetOccupied(NodeMask& nodes) const;

  // `delta` is 1 or -1, and each undoes the other.
  void Add(NodeId node, int32_t delta);

 private:
  void CatchUp() const;

  const NodeTable& table_;
  const Topology& topology_;
  const NodeSet* counted_;
  mutable uint64_t epoch_;
  mutable std::vector<Level> levels_;
  mutable std::optional<int32_t> domains_;
};

}  // namespace stowage
