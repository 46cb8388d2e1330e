#pragma once

#include <span>
#include <vector>

#include "cluster/topology.h"

namespace stowage {

// How many pods of some kind each domain of a topology holds.
// Domains with the same count share a level, so a reader does one mask operation for each distinct count, however many
// pods and nodes there are.
class DomainCounts {
 public:
  struct Level {
    int32_t count = 0;
    int32_t domains = 0;
    NodeMask nodes;  // All the nodes of those domains.
  };

  // Only pods on `counted` nodes count; null stands for all nodes. Both must outlive it.
  DomainCounts(const Topology& topology, const NodeMask* counted) : topology_(topology), counted_(counted) {}

  const Topology& topology() const { return topology_; }
  const NodeMask* counted() const { return counted_; }
  // By rising count. Empty domains have no level.
  std::span<const Level> levels() const { return levels_; }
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
  const Topology& topology_;
  const NodeMask* counted_;
  std::vector<Level> levels_;
};

}  // namespace stowage
