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
//
// Most counts are of a few pods and are seldom read, and a large cluster's masks are long. So a count of a few pods
// lists their nodes, makes its levels when they are first read, and can give them up again.
class DomainCounts {
 public:
  struct Level {
    int32_t count = 0;
    int32_t domains = 0;
    NodeMask nodes;  // All the nodes of those domains.
  };

  // What the counts of one cluster share.
  struct Context {
    const NodeTable& table;
    std::vector<const DomainCounts*> with_levels;  // Those that have made them since this was last cleared.
  };

  // Only pods on `counted` nodes count; null stands for all nodes. All three must outlive it.
  DomainCounts(Context& context, const Topology& topology, const NodeSet* counted)
      : context_(context), topology_(topology), counted_(counted) {}

  const Topology& topology() const { return topology_; }
  const NodeSet* counted() const { return counted_; }
  // The nodes on which pods count, if they have the label.
  const NodeMask& nodes() const { return counted_ ? counted_->mask() : table().all(); }
  // How many domains have such a node.
  int32_t domains() const;

  // By rising count. Empty domains have no level.
  std::span<const Level> levels() const {
    if (epoch_ != table().epoch()) CatchUp();
    return levels_;
  }
  // At() of every node, for a reader of many levels. It is kept up to date from the first call.
  const AlignedVector<int32_t>& column() const;
  bool empty() const { return pods_ == 0; }
  // The pods in this node's domain.
  int32_t At(NodeId node) const;
  // The count of the emptiest of this many domains, and of the fullest.
  int32_t Least(int32_t domains) const;
  int32_t Most() const { return empty() ? 0 : levels().back().count; }
  // Sets `nodes` to those whose domain holds any.
  void GetOccupied(NodeMask& nodes) const;

  // `delta` is 1 or -1, and each undoes the other.
  void Add(NodeId node, int32_t delta);
  // Frees the levels, if they can be made again.
  void DropLevels() const;

 private:
  static constexpr size_t kMostListed = 64;

  const NodeTable& table() const { return context_.table; }
  void CatchUp() const;
  void AddToLevels(NodeId node, int32_t delta) const;

  Context& context_;
  const Topology& topology_;
  const NodeSet* counted_;
  int32_t pods_ = 0;
  std::optional<std::vector<NodeId>> listed_{std::in_place};  // A node for each pod, until they are too many.
  mutable std::optional<uint64_t> epoch_;  // The table's, when the levels were last true. Absent while there are none.
  mutable std::vector<Level> levels_;
  mutable AlignedVector<int32_t> column_;
  mutable std::optional<int32_t> domains_;
};

// The pods of one count, less some of them that another count holds. A selector with NotIn matches most of a cluster,
// so it is counted as a total, which many such selectors share, less the few pods that it leaves out.
struct NetCounts {
  const DomainCounts* total = nullptr;
  const DomainCounts* excepted = nullptr;  // May be null.

  const Topology& topology() const { return total->topology(); }
  int32_t At(NodeId node) const { return total->At(node) - (excepted ? excepted->At(node) : 0); }
  // Sets `nodes` to those whose domain holds any.
  void GetOccupied(NodeMask& nodes) const;
};

}  // namespace stowage
