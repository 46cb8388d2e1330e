#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cluster/allocation.h"
#include "cluster/change_log.h"
#include "cluster/class_table.h"
#include "cluster/cluster_copy.h"
#include "cluster/disruption_budgets.h"
#include "cluster/fast_paths.h"
#include "cluster/listeners.h"
#include "cluster/node_table.h"
#include "cluster/nominated_pods.h"
#include "cluster/resource_columns.h"
#include "model/snapshot.h"

namespace stowage {

class PodCounts;
class Trial;

// The model that every decision is tried on. It does no I/O, and one thread owns it: reading may build an index.
//
// A pod is *placed* while it holds room on a node. That follows its nodeName at first, and then Place and Unplace,
// which leave the Pod value as it was. Finished pods and pods on unknown nodes are known but not placed.
class Cluster {
 public:
  // A pod's id is its position in the snapshot.
  explicit Cluster(Snapshot snapshot = {}, FastPaths fast_paths = {}, const Features& features = {});
  explicit Cluster(ClusterCopy copy, FastPaths fast_paths = {}, const Features& features = {});
  Cluster(const Cluster&) = delete;
  ~Cluster();

  // It builds no index, and shares the specs, labels and other objects. Ids are not kept.
  ClusterCopy Copy() const;

  const FastPaths& fast_paths() const { return fast_paths_; }
  const Features& features() const { return features_; }
  const ObjectStore& objects() const { return objects_; }
  const NodeTable& nodes() const { return nodes_; }
  const ResourceColumns& resources() const { return resources_; }
  const ClassTable& classes() const { return classes_; }
  const DisruptionBudgets& budgets() const { return budgets_; }
  const NominatedPods& nominated() const { return nominated_; }
  // Records a node when its pods change, or its Node, or an object that is named after it.
  const ChangeLog& changes() const { return changes_; }
  PodCounts& counts() const;
  // Rises when CollectGarbage frees all that counts() and the node table's topologies gave out.
  uint64_t counts_epoch() const { return counts_epoch_; }

  // The cluster's one T, which all plugins and profiles share. It is made from the cluster when it is first asked for.
  // It follows changes if it is a PlacementListener, a PodListener or an ObjectListener.
  template <class T>
  T& index() const {
    const size_t slot = TypeIndex<Cluster>::Of<T>();
    if (slot >= indexes_.size() || !indexes_[slot]) {
      const auto made = std::make_shared<T>(*this);
      if constexpr (std::derived_from<T, PlacementListener>) AddListener(*made);
      if constexpr (std::derived_from<T, PodListener>) pod_listeners_.push_back(made.get());
      if constexpr (std::derived_from<T, ObjectListener>) object_listeners_.push_back(made.get());
      indexes_.resize(std::max(indexes_.size(), slot + 1));
      indexes_[slot] = made;
    }
    return *static_cast<T*>(indexes_[slot].get());
  }
  template <class T>
  bool HasIndex() const {
    const size_t slot = TypeIndex<Cluster>::Of<T>();
    return slot < indexes_.size() && indexes_[slot];
  }

  const Pod& pod(PodId id) const { return *states_[id].pod; }
  const PodClass& ClassOf(PodId id) const { return *states_[id].pod_class; }
  std::optional<NodeId> NodeOf(PodId id) const { return states_[id].node; }
  const AllocationPtr& AllocationOf(PodId id) const { return states_[id].allocation; }
  // An annotation as it will stand once the pod is bound: its allocation's, else its own. Null if it has none.
  const std::string* AnnotationOf(PodId id, std::string_view key) const;
  // Unbound, unplaced and unfinished.
  bool IsPending(PodId id) const { return !NodeOf(id) && pod(id).node_name.empty() && !pod(id).IsFinished(); }
  std::optional<PodId> FindPod(std::string_view key) const;
  // In order of id.
  std::vector<PodId> AllPods() const;
  // In no set order. Placing or unplacing on that node voids the span, and so does adding a node.
  std::span<const PodId> PodsOn(NodeId node) const { return {pods_on_[node].data(), pods_on_[node].size()}; }
  bool HasTerminatingPods(NodeId node) const { return terminating_on_[node] > 0; }
  // Whether any placed pod has a lower priority than this.
  bool HoldsPriorityBelow(int32_t priority) const {
    return !priorities_.empty() && priorities_.begin()->first < priority;
  }
  // The class that a pod would have. It lasts until the next CollectGarbage.
  const PodClass& ClassFor(const Pod& pod) { return classes_.For(pod); }

  // A nominee has room held on its node against pods of its own priority or lower, and tries that node first.
  std::span<const PodId> nominees() const { return nominees_; }
  std::optional<NodeId> NominationOf(PodId id) const { return states_[id].nomination; }

  // A watch's adds, updates and removals. Erase reads only the object's kind and name.
  void Apply(Object object);
  void Erase(const Object& object);
  // Outside a Trial it leaves a slot spare, so that a Trial can add one node without lengthening the masks.
  NodeId SetNode(Node node);
  void RemoveNode(NodeId node);
  // A pod keeps its id across updates, and its placement and nomination for as long as the update shows it unbound.
  // A pod with another uid is a new pod.
  PodId SetPod(Pod pod);
  // Adds a pod that the API server does not have, such as a replacement that does not exist yet. FindPod does not find
  // it.
  PodId AddUnlistedPod(Pod pod);
  void RemovePod(PodId id);

  // Starts to fetch the memory that placing such a pod there will change.
  void PrefetchPlace(const PodClass& pod, NodeId node) const;
  // To make changes that can be taken back, use a Trial.
  void Place(PodId id, NodeId node, AllocationPtr allocation = nullptr);
  void Unplace(PodId id);
  void Nominate(PodId id, std::optional<NodeId> node);
  void ChargeBudget(BudgetId budget, int32_t disruptions) { budgets_.Charge(budget, disruptions); }

  // Frees what departed pods left behind. Call it between decisions: it voids references to classes with no pods.
  void CollectGarbage();

 private:
  friend class Trial;

  struct PodState {
    Pod* pod = nullptr;             // Into `pods_`, which is slow to index.
    PodClass* pod_class = nullptr;  // Null where the id is free.
    std::optional<NodeId> node;
    std::optional<NodeId> nomination;
    uint32_t position_on_node = 0;
    uint32_t position_in_class = 0;
    AllocationPtr allocation;
    bool listed = true;
  };

  FlatMap<std::string, PodId>& PodIds() const;
  // Gives a pod its class and the place that its nodeName says, and takes them away.
  void Enter(PodId id, AllocationPtr allocation = nullptr);
  void Leave(PodId id);
  PodId AddPod(Pod pod, bool listed);
  void Count(PodId id, int32_t delta);
  void CountPodsOn(NodeId node, int32_t delta);
  void OnObjectChange(const Object* before, const Object* after);
  void AddListener(PlacementListener& listener) const;

  FastPaths fast_paths_;
  Features features_;
  ObjectStore objects_;
  NodeTable nodes_;
  ResourceColumns resources_;
  ClassTable classes_;
  DisruptionBudgets budgets_;
  NominatedPods nominated_;
  ChangeLog changes_;
  mutable std::unique_ptr<PodCounts> counts_;
  uint64_t counts_epoch_ = 1;

  std::deque<Pod> pods_;
  IdVector<PodId, PodState> states_;
  IdPool<PodId> id_pool_;
  mutable std::optional<FlatMap<std::string, PodId>> pod_ids_;
  IdVector<NodeId, boost::container::small_vector<PodId, 10>> pods_on_;  // Each fills a cache line.
  IdVector<NodeId, int32_t> terminating_on_;
  FlatMap<std::string, FlatSet<PodId>> pods_on_missing_nodes_;  // By the node's name.
  std::map<int32_t, int32_t> priorities_;                       // How many placed pods have each.
  std::vector<PodId> nominees_;
  std::vector<PodId> placed_nominees_;
  Trial* open_trial_ = nullptr;
  size_t names_after_sweep_ = 0;

  mutable std::vector<std::shared_ptr<void>> indexes_;  // By TypeIndex.
  mutable std::vector<PlacementListener*> placement_listeners_;
  mutable std::vector<PodListener*> pod_listeners_;
  mutable std::vector<ObjectListener*> object_listeners_;
};

}  // namespace stowage
