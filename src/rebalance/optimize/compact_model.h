#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalance/optimize/replay.h"
#include "search/problem.h"

namespace stowage {

// What replays have shown that the compact model does not know.
struct Lessons {
  FlatMap<PodId, std::string> staying;  // With the reason.
  FlatMap<ClassId, NodeMask> barred;
};

// Turns the cluster into a search::Problem, and a solution's steps back into pods.
//
// Which nodes a shape may enter is asked of the real plugins, with every pod that can move taken off. So whatever does
// not depend on those pods is exact. Between them it knows requests, host ports, anti-affinity by host, and spread.
class CompactModel {
 public:
  struct Question {
    std::span<const PodId> pending;
    int32_t headroom = 0;
    int32_t max_moves = 0;
  };

  // It leaves the cluster as it was.
  CompactModel(const Goal& goal, MovePlanner& planner, const Question& question, const Lessons& lessons);

  const search::Problem& problem() const { return problem_; }
  // The same, without the precautions that might rule out a plan that works. A bound must come from this one.
  search::Problem WithoutPrecautions() const;
  bool takes_precautions() const { return takes_precautions_; }

  // For a pod that is pending or can move.
  std::optional<search::ShapeId> ShapeOf(PodId pod) const { return shape_of_[pod]; }
  // The nodes that could take such a pod if all others made way.
  const NodeMask& PossibleFor(PodId pod) const { return problem_.node_sets[possible_[*shape_of_[pod]]]; }
  const std::vector<PodId>& MovableOn(NodeId node) const { return movable_[node]; }
  // Names a pod that can never leave the node, and says why. DaemonSet pods and terminating ones do not count.
  std::optional<std::string> WhyNeverEmpty(NodeId node) const;

  // The pods for the steps that are moves.
  std::vector<WantedMove> MovesOf(std::span<const search::Step> steps) const;

 private:
  // A pod like those that a shape's steps bring to a node.
  struct Newcomer {
    PodId example{};
    std::optional<Replacement> replacement;  // Absent for a pending pod.
  };

  void FindShapes(const Goal& goal, MovePlanner& planner, const Lessons& lessons);
  search::ShapeId AddShape(Newcomer newcomer);
  // Returns the nodes that have less than nothing to spare.
  NodeMask MeasureRoom(int32_t headroom);
  // Where affinity, and anti-affinity by more than the host, let it go as the cluster now is.
  NodeMask AllowedByAffinity(search::ShapeId shape) const;
  void FindAllowedNodes(const NodeMask& open, const Lessons& lessons);
  uint32_t AddNodeSet(NodeMask nodes);

  Scheduler& scheduler_;
  Cluster& cluster_;
  search::Problem problem_;
  IdVector<search::ShapeId, Newcomer> newcomers_;
  IdVector<search::ShapeId, const PodClass*> classes_;  // Of the newcomers.
  IdVector<search::ShapeId, uint32_t> possible_;        // In the problem's node sets.
  FlatMap<NodeMask, uint32_t> node_sets_;
  IdVector<PodId, std::optional<search::ShapeId>> shape_of_;
  IdVector<NodeId, std::vector<PodId>> movable_;
  FlatMap<NodeId, std::string> held_;
  bool takes_precautions_ = false;
};

// Whether the pod must leave before its node can be removed.
inline bool KeepsNodeInUse(const Pod& pod) { return !pod.meta.terminating && !pod.meta.HasOwnerOfKind("DaemonSet"); }

// What must stay free of a node's CPU or memory.
inline int64_t HeadroomOn(const ResourceColumn& column, NodeId node, int32_t percent) {
  return static_cast<int64_t>((__int128_t{column.Allocatable(node)} * percent + 99) / 100);
}

}  // namespace stowage
