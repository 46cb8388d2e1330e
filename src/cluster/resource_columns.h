#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/prefetch.h"
#include "cluster/node_table.h"
#include "cluster/pod_resources.h"
#include "cluster/resource_arrays.h"
#include "model/features.h"

namespace stowage {

// What each node has of one resource, and what its pods request.
class ResourceColumn {
 public:
  const std::string& name() const { return name_; }
  // "Insufficient cpu", as upstream words it.
  const std::string& shortage() const { return shortage_; }

  // The sums stop at the limit of int64_t.
  int64_t Allocatable(NodeId node) const { return arrays_->sums[node].allocatable; }
  int64_t Requested(NodeId node) const { return ResourceArrays::Saturate(SumsOf(node).requested); }
  int64_t Scored(NodeId node) const { return ResourceArrays::Saturate(SumsOf(node).scored); }
  // Negative on a node that is overcommitted, but 0 for a resource that no node has. The limit of int64_t in a slot
  // that no node has had.
  int64_t Free(NodeId node) const { return arrays_->free[Index(node)]; }

  [[gnu::always_inline]] void PrefetchSums(NodeId node) const { Prefetch(&arrays_->sums[node]); }

  const int64_t* free() const { return arrays_->free.data(); }
  // For each word of a node mask, the least that any of its nodes has free.
  const int64_t* least_free() const { return arrays_->least_free.data(); }
  const ResourceArrays::Doubles& doubles() const { return arrays_->doubles(); }
  const NodeMask& huge() const { return arrays_->huge; }
  const ApproximateUtilization& utilization() const { return arrays_->utilization; }

 private:
  friend class ResourceColumns;

  ResourceArrays::Sums SumsOf(NodeId node) const {
    if (own_arrays_) return own_arrays_->sums[node];
    const auto* sums = FindOrNull(sums_without_arrays_, node);
    return sums ? *sums : ResourceArrays::Sums();
  }

  const ResourceArrays* arrays_ = nullptr;  // Its own, or the zeros that all resources share that no node has.
  std::unique_ptr<ResourceArrays> own_arrays_;
  FlatMap<NodeId, ResourceArrays::Sums> sums_without_arrays_;
  std::string name_;
  std::string shortage_;
  bool is_pinned_ = false;
};

// An id for each resource that a pod requests or a plugin asks about. Anyone who can make a pod can make up names, so a
// resource takes memory by the node only while some node has it, and its id goes with the last pod that names it.
class ResourceColumns {
 public:
  explicit ResourceColumns(const NodeTable& nodes, const Features& features = {});

  const ResourceColumn& operator[](ResourceId resource) const { return *columns_[resource]; }
  // This id lasts as long as the cluster.
  ResourceId IdOf(std::string_view name) const;
  // Those in this last until Sweep.
  PodResources ResourcesOf(const PodSpec& spec) const;

  size_t names() const { return ids_.size(); }
  // How many of them take memory by the node.
  size_t with_arrays() const { return with_arrays_.size(); }
  // Rises when ids are freed, which may then stand for other resources.
  uint64_t generation() const { return generation_; }

  // Call it once the node table has the change. `before` is what the node had, and is empty for a new one.
  void OnNodeChange(NodeId node, const ResourceList& before);
  void Add(NodeId node, const PodResources& resources, int sign);
  // Frees the ids that are not among `used`.
  void Sweep(const FlatSet<ResourceId>& used);

 private:
  ResourceId Intern(std::string_view name) const;
  ResourceId AddColumn(std::string_view name) const;
  ResourceArrays& AddEmptyArrays(ResourceId resource) const;
  void MakeArrays(ResourceId resource) const;
  const ResourceArrays& Zeros() const;
  void DropArrays(ResourceId resource);
  void CountNode(const ResourceList& allocatable, int32_t delta);

  const NodeTable& nodes_;
  bool scores_placed_sidecars_;
  FlatMap<std::string, int32_t> nodes_with_;  // How many have each extended resource.
  uint64_t generation_ = 0;
  mutable std::unique_ptr<ResourceArrays> zeros_;
  mutable IdVector<ResourceId, std::unique_ptr<ResourceColumn>> columns_;
  mutable FlatMap<std::string, ResourceId> ids_;
  mutable IdPool<ResourceId> id_pool_;
  mutable std::vector<ResourceId> with_arrays_;
};

}  // namespace stowage
