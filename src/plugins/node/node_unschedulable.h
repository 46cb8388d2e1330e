#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps pods off cordoned nodes, unless they tolerate the cordon.
class NodeUnschedulable final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodeUnschedulable";

  explicit NodeUnschedulable(const PluginContext& context) : nodes_(context.cluster.nodes()) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    if (!feasible.nodes().Intersects(nodes_.cordoned()) || Tolerates(*pod.spec->tolerations, CordonTaint())) return;
    feasible.Reject(nodes_.cordoned(), {"node(s) were unschedulable"});
  }
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }

 private:
  const NodeTable& nodes_;
};

}  // namespace stowage
