#pragma once

#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// Changes to a cluster that are undone when the Trial ends, unless they were committed. It costs what it changed.
// Trials nest like scopes: what an inner one commits passes to the one around it.
class Trial {
 public:
  explicit Trial(Cluster& cluster) : cluster_(cluster), outer_(std::exchange(cluster.open_trial_, this)) {}
  Trial(const Trial&) = delete;
  ~Trial();

  Cluster& cluster() const { return cluster_; }

  void Place(PodId pod, NodeId node, AllocationPtr allocation = nullptr);
  void Unplace(PodId pod);
  // Unplaces the pod and charges its disruption budgets.
  void Evict(PodId pod);
  void ChargeBudget(BudgetId budget, int32_t disruptions);
  void Nominate(PodId pod, std::optional<NodeId> node);
  PodId AddPod(Pod pod);
  // Each adds one, or replaces that of the same name. One new node never lengthens the masks, but a second may.
  NodeId SetNode(Node node);
  // Neither takes a node or a pod.
  void SetObject(Object object);
  void EraseObject(const Object& object);

  // Both leave the Trial empty and open.
  void Commit();
  void Rollback();

 private:
  struct UndoRecord {
    enum class Kind { kPlaced, kUnplaced, kCharged, kNominated, kAddedPod, kAddedObject, kAddedNode, kReplacedObject };

    Kind kind;
    PodId pod{};
    std::optional<NodeId> node;
    AllocationPtr allocation;
    BudgetId budget{};
    int32_t disruptions = 0;
    std::optional<Object> object;  // The one that was added, or the one that was there before.
  };

  void RecordObject(const Object& before);

  Cluster& cluster_;
  Trial* outer_;
  std::vector<UndoRecord> undo_log_;
};

}  // namespace stowage
