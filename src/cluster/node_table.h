#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/node_mask.h"
#include "cluster/change_log.h"
#include "cluster/topology.h"
#include "model/node.h"
#include "model/pod_spec.h"

namespace stowage {

// The nodes, with their labels, taints and images as masks. Each index is built when it is first asked for,
// and from then on a change to a node costs just that node.
class NodeTable {
 public:
  struct TaintedNodes {
    Taint taint;
    NodeMask nodes;
  };
  struct Image {
    int64_t bytes = 0;  // As the first node to have it reported.
    size_t node_count = 0;
    NodeMask nodes;
  };

  // Ids follow the order of names.
  explicit NodeTable(std::vector<Node> nodes);

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  const std::string& NameOf(NodeId node) const { return nodes_[node].meta.name; }
  std::optional<NodeId> Find(std::string_view name) const;
  size_t size() const { return ids_.size(); }
  // The capacity of every mask and the length of every column.
  size_t capacity() const { return all_.capacity(); }
  const NodeMask& all() const { return all_; }
  const NodeMask& cordoned() const { return cordoned_; }
  const NodeMask& ready() const { return ready_; }
  NodeMask None() const { return NodeMask(capacity()); }
  NodeMask Only(NodeId node) const;

  // Records a node when it comes or goes, or changes its labels, taints or readiness.
  const ChangeLog& changes() const { return changes_; }
  // Rises with each of those. A mask that was worked out before is then out of date, and may be too short.
  uint64_t epoch() const { return changes_.position(); }
  // Rises with the epoch, and when a node's images change.
  uint64_t image_epoch() const { return epoch() + image_changes_; }
  // Rises with any change to a Node.
  uint64_t revision() const { return revision_; }

  // Both follow the nodes, and last until DropTopologies.
  const Topology& TopologyOf(std::string_view label_key) const;
  // Each node as a domain of its own.
  const Topology& PerNode() const;
  NodeMask Matching(const Selector& selector) const;
  NodeMask Matching(const NodeSelectorTerm& term) const;
  NodeMask Matching(const NodeSelectorTerms& terms) const;
  // The nodes that pass the selector and the required terms.
  NodeMask Allowed(const NodeConstraints& rules) const;

  // In order of taint.
  const std::vector<TaintedNodes>& taints() const;
  // The nodes with a NoSchedule or NoExecute taint that `tolerations` do not cover.
  NodeMask Barred(const Tolerations& tolerations) const;
  const FlatMap<std::string, Image>& images() const;

  NodeId Set(Node node);
  void Remove(NodeId node);
  // Makes sure that one more node can be added without lengthening the masks.
  void ReserveSpareSlot() { Reserve(size() + 1); }
  // Frees the topologies, as pods that have gone may have been all that asked for some.
  void DropTopologies();

 private:
  void Restrict(const Requirement& requirement, NodeMask& nodes) const;
  void Reserve(size_t nodes);
  void IndexLabels(NodeId node, const Labels& before);
  void IndexTaints(NodeId node, const std::vector<Taint>& before) const;
  void IndexImages(NodeId node, const std::vector<NodeImage>& before) const;
  void Replace(NodeId id, Node node, bool comes_or_goes);

  IdVector<NodeId, Node> nodes_;
  FlatMap<std::string, NodeId> ids_;
  IdPool<NodeId> id_pool_;
  NodeMask all_;
  NodeMask cordoned_;
  NodeMask ready_;
  ChangeLog changes_;
  uint64_t image_changes_ = 0;
  uint64_t revision_ = 0;

  mutable FlatMap<std::string, std::unique_ptr<Topology>> topologies_;
  mutable std::unique_ptr<Topology> per_node_;
  mutable std::optional<std::vector<TaintedNodes>> taints_;
  mutable std::optional<FlatMap<std::string, Image>> images_;
};

}  // namespace stowage
