#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/plan/plan_options.h"

namespace stowage {

// The evictions of one pass so far, made or only planned, summed up so that each question costs one lookup.
class PassProgress {
 public:
  struct Eviction {
    std::string pod;
    std::string from;
    size_t strategy = 0;
  };

  PassProgress(const Cluster& cluster, const RecentActivity& recent);

  // `pod` is absent where it has gone. Remove is the inverse of Add.
  void Add(const Move& move, std::optional<PodId> pod);
  void Remove(const Move& move, PodId pod);
  // The replacement has landed on `node`, and not where the move says.
  void Redirect(const Move& move, std::string_view node);
  // Counts, with 1 or -1, a move whose turn is still to come.
  void CountUpcoming(const Move& move, int delta);

  // Anything on the cluster may have changed.
  void OnClusterChange();
  // The node is going, and its id may pass to another.
  void OnNodeRemoval(NodeId node);
  // Rises whenever what is on the node may have changed. It is never 0.
  uint64_t VersionOf(NodeId node) const { return cluster_version_ + node_versions_[node]; }

  bool WasEvicted(PodId pod) const;
  int64_t total() const { return total_; }
  int64_t InNamespace(std::string_view ns) const { return CountIn(by_namespace_, ns); }
  int64_t OfWorkload(std::string_view workload) const { return CountIn(by_workload_, workload); }
  std::span<const Eviction> From(NodeId node) const { return nodes_[node].out; }
  std::span<const Eviction> To(NodeId node) const { return nodes_[node].in; }

  // The nodes that this pass has taken pods from, is yet to take pods from, and has sent pods to.
  const NodeMask& drained() const { return drained_; }
  const NodeMask& upcoming() const { return upcoming_; }
  const NodeMask& filled() const { return filled_; }
  // The nodes that one strategy has taken pods from. Null if it has taken none.
  const NodeMask* DrainedBy(size_t strategy) const { return FindOrNull(drained_by_, strategy); }
  // The nodes that earlier passes changed, not long ago.
  const NodeMask& drained_earlier() const { return drained_earlier_; }
  const NodeMask& filled_earlier() const { return filled_earlier_; }

 private:
  struct NodeMoves {
    std::vector<Eviction> out;
    std::vector<Eviction> in;
    int64_t upcoming = 0;
  };

  static int64_t CountIn(const FlatMap<std::string, int64_t>& counts, std::string_view key) {
    const int64_t* count = FindOrNull(counts, key);
    return count ? *count : 0;
  }
  void Count(const Move& move, int delta);
  void Strike(const Move& move, std::string_view node, std::vector<Eviction> NodeMoves::* list);
  void Append(Eviction eviction, std::string_view node, std::vector<Eviction> NodeMoves::* list);
  void UpdateMasks(NodeId node);
  void MakeRoomForNodes();

  const Cluster& cluster_;
  FlatMap<PodId, std::string> evicted_;  // With its uid, since a live cluster reuses ids.
  int64_t total_ = 0;
  FlatMap<std::string, int64_t> by_namespace_;
  FlatMap<std::string, int64_t> by_workload_;
  IdVector<NodeId, NodeMoves> nodes_;
  IdVector<NodeId, uint64_t> node_versions_;
  uint64_t cluster_version_ = 1;
  NodeMask drained_;
  NodeMask upcoming_;
  NodeMask filled_;
  FlatMap<size_t, NodeMask> drained_by_;
  NodeMask drained_earlier_;
  NodeMask filled_earlier_;
};

}  // namespace stowage
