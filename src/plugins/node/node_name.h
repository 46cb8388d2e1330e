#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps the replicas of a workload whose template names a node to that node.
class NodeName final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodeName";

  explicit NodeName(const PluginContext& context) : nodes_(context.cluster.nodes()) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kNodeName; }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    if (pod.spec->pinned_node.empty()) return;
    const std::optional<NodeId> node = nodes_.Find(pod.spec->pinned_node);
    feasible.Restrict(node ? nodes_.Only(*node) : nodes_.None(), {"node(s) didn't match the requested node name"});
  }
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }

 private:
  const NodeTable& nodes_;
};

}  // namespace stowage
