#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/aligned_vector.h"
#include "cluster/approximate_utilization.h"
#include "cluster/node_table.h"
#include "cluster/pod_resources.h"

namespace stowage {

// One resource over all nodes. The sums are exact; the arrays beside them are the views that vector code reads.
class ResourceColumn {
 public:
  // Below this, doubles give exactly the scores of integer arithmetic.
  static constexpr int64_t kHugeCapacity = int64_t{1} << 43;

  // Has no node until SetAllocatable.
  ResourceColumn(std::string_view name, size_t capacity);

  const std::string& name() const { return name_; }
  // "Insufficient cpu", as upstream words it.
  const std::string& shortage() const { return shortage_; }

  // The sums stop at the limit of int64_t.
  int64_t Allocatable(NodeId node) const { return sums_[node].allocatable; }
  int64_t Requested(NodeId node) const { return Saturate(sums_[node].requested); }
  int64_t Scored(NodeId node) const { return Saturate(sums_[node].scored); }
  // Negative on a node that is overcommitted.
  int64_t Free(NodeId node) const { return free_[Index(node)]; }

  const int64_t* free() const { return free_.data(); }
  // For each word of a node mask, the least that any of its nodes has free.
  const int64_t* least_free() const { return least_free_.data(); }
  const double* capacity() const { return capacity_.data(); }
  const double* reciprocal() const { return reciprocal_.data(); }  // 0 where the node has none.
  const double* requested() const { return requested_.data(); }
  const double* scored() const { return scored_.data(); }
  const NodeMask& huge() const { return huge_; }
  const ApproximateUtilization& utilization() const { return utilization_; }

  void SetAllocatable(NodeId node, const NodeTable& nodes);
  void Add(NodeId node, const PodResources::Amount& amount, int sign);

 private:
  struct Sums {
    __int128_t requested = 0;
    __int128_t scored = 0;
    int64_t allocatable = 0;
  };

  static int64_t Saturate(__int128_t sum) { return sum > INT64_MAX ? INT64_MAX : static_cast<int64_t>(sum); }
  void Resize(size_t capacity);
  void UpdateViews(NodeId node);

  std::string name_;
  std::string shortage_;
  bool scorable_;  // Pod slots are never scored, so their use needs no views.
  IdVector<NodeId, Sums> sums_;
  AlignedVector<int64_t> free_;
  std::vector<int64_t> least_free_;
  AlignedVector<double> capacity_;
  AlignedVector<double> reciprocal_;
  AlignedVector<double> requested_;
  AlignedVector<double> scored_;
  NodeMask huge_;
  ApproximateUtilization utilization_;
};

// A column for each resource that a pod requests or a plugin asks about. Ids and columns last as long as the cluster.
class ResourceColumns {
 public:
  explicit ResourceColumns(const NodeTable& nodes);

  const ResourceColumn& operator[](ResourceId resource) const { return *columns_[resource]; }
  // Makes the column if there is none yet.
  ResourceId IdOf(std::string_view name) const;
  size_t size() const { return columns_.size(); }
  PodResources ResourcesOf(const PodSpec& spec) const;

  void OnNodeSet(NodeId node);
  void Add(NodeId node, const PodResources& resources, int sign);

 private:
  ResourceId AddColumn(std::string_view name) const;

  const NodeTable& nodes_;
  mutable IdVector<ResourceId, std::unique_ptr<ResourceColumn>> columns_;
  mutable FlatMap<std::string, ResourceId> ids_;
};

}  // namespace stowage
