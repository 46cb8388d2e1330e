#pragma once

#include <chrono>

#include "framework/registry.h"

namespace stowage {

// Keeps a pod on nodes that reach its bound volumes, and on which each claim that waits for it can get a volume: the
// smallest free one that suits, else one that its class provisions. Reserve assumes those volumes for the pod,
// and PreBind has them bound.
class VolumeBinding final : public Plugin,
                            public PreFilterPlugin,
                            public FilterPlugin,
                            public ReservePlugin,
                            public PreBindPlugin {
 public:
  static constexpr std::string_view kName = "VolumeBinding";
  static PluginInputs Inputs();

  explicit VolumeBinding(const PluginContext& context);

  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->claims.empty() ? PlacementScope::kNone : PlacementScope::kAnyNode;
  }
  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return !other.spec->claims.empty(); }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;
  std::optional<PreBindWork> PreBind(PodId pod, NodeId node, const Allocation& allocation) override;

 private:
  struct VolumeNodes {
    const PersistentVolume* volume;
    NodeMask nodes;
  };
  // How one waiting claim fares on each node.
  struct Outcome {
    const PersistentVolumeClaim* claim;
    std::vector<VolumeNodes> volumes;  // The volume that it takes on these nodes.
    NodeMask unbindable;
    NodeMask short_of_storage;
  };

  NodeMask NodesOf(const PersistentVolume& volume) const;

  std::vector<Outcome> MatchWaitingClaims(const PodClass& pod, const NodeMask& nodes);
  // Returns the nodes that are left for provisioning.
  NodeMask MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome);
  void Provision(const NodeMask& nodes, Outcome& outcome) const;

  const Cluster& cluster_;
  std::chrono::seconds bind_timeout_;
};

}  // namespace stowage
