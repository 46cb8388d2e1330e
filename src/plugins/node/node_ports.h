#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps pods that claim the same host port on different nodes. Evicting the holder resolves it.
class NodePorts final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodePorts";

  explicit NodePorts(const PluginContext& context) : cluster_(context.cluster) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kHostPorts; }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->HostPorts().empty() ? PlacementScope::kNone : PlacementScope::kOwnNode;
  }
  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return !other.spec->HostPorts().empty(); }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;

 private:
  template <class Visit>
  void ForEachClash(const PodClass& pod, Visit visit) const;

  const Cluster& cluster_;
};

}  // namespace stowage
