#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/node_mask.h"
#include "cluster/topology.h"
#include "model/node.h"
#include "model/pod_spec.h"

namespace stowage {

// The nodes, with their labels, taints and images as masks. Each index is built when it is first asked for.
class NodeTable {
 public:
  struct TaintedNodes {
    Taint taint;
    NodeMask nodes;
  };
  struct Image {
    int64_t bytes = 0;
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
  NodeMask None() const { return NodeMask(capacity()); }
  NodeMask Only(NodeId node) const;

  // Rises when a node comes or goes, or changes its labels or taints. Topologies and masks from before are then void.
  uint64_t epoch() const { return epoch_; }
  // Rises with the epoch, and when a node's images change.
  uint64_t image_epoch() const { return epoch_ + image_changes_; }

  const Topology& TopologyOf(std::string_view label_key) const;
  // Each node as a domain of its own.
  const Topology& PerNode() const;
  NodeMask Matching(const Selector& selector) const;
  NodeMask Matching(const NodeSelectorTerm& term) const;
  NodeMask Matching(const NodeSelectorTerms& terms) const;
  // The nodes that pass the selector and the required terms.
  NodeMask Allowed(const NodeConstraints& rules) const;

  const std::vector<TaintedNodes>& taints() const;
  // The nodes with a NoSchedule or NoExecute taint that `tolerations` do not cover.
  NodeMask Barred(const Tolerations& tolerations) const;
  const FlatMap<std::string, Image>& images() const;

  NodeId Set(Node node);
  void Remove(NodeId node);

 private:
  void Restrict(const Requirement& requirement, NodeMask& nodes) const;
  void StartEpoch();

  IdVector<NodeId, Node> nodes_;
  FlatMap<std::string, NodeId> ids_;
  std::vector<NodeId> free_ids_;
  NodeMask all_;
  NodeMask cordoned_;
  uint64_t epoch_ = 1;
  uint64_t image_changes_ = 0;

  mutable FlatMap<std::string, std::unique_ptr<Topology>> topologies_;
  mutable std::unique_ptr<Topology> per_node_;
  mutable std::optional<std::vector<TaintedNodes>> taints_;
  mutable std::optional<FlatMap<std::string, Image>> images_;
};

}  // namespace stowage
