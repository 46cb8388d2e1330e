#pragma once

#include "rebalance/plan/goal.h"

namespace stowage {

// What the goals that search have in common. Their pods may leave any node, since one move can make room for another.
class SearchGoal : public Goal {
 public:
  using Goal::Goal;

  // The nodes that no replacement may land on.
  const NodeMask& closed() const { return closed_; }
  void Close(NodeMask nodes) { closed_ = std::move(nodes); }

  void VetoDestinations(const Relocation& /*move*/, FeasibleNodes& feasible) override {
    feasible.Reject(closed_, {"is being cleared"});
  }
  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    feasible.Restrict(pass().nodes(), {"is outside the policy's nodeSelector"});
    if (move.other_sources) feasible.Reject(*move.other_sources, {"is losing pods itself"});
  }
  void Reset(const UtilizationBounds& /*bounds*/) override { closed_ = cluster().nodes().None(); }
  void Recall(const MoveConditions& conditions) override {
    for (const std::string& name : *conditions.closed_nodes) {
      if (const std::optional<NodeId> node = cluster().nodes().Find(name)) closed_.Add(*node);
    }
  }

 private:
  NodeMask closed_ = cluster().nodes().None();
};

inline std::vector<std::string> NamesOfNodes(const Cluster& cluster, const NodeMask& nodes) {
  std::vector<std::string> names;
  for (const NodeId node : nodes) names.push_back(cluster.nodes().NameOf(node));
  return names;
}

}  // namespace stowage
