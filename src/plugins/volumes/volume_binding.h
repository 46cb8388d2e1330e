#pragma once

#include <chrono>

#include "cluster/caches.h"
#include "framework/registry.h"

namespace stowage {

// Keeps a pod on nodes that reach its bound volumes, and on which each claim that waits for it can get a volume: the
// smallest free one that suits, else one that its class provisions. Reserve promises those volumes to the pod.
class VolumeBinding final : public Plugin, public PreFilterPlugin, public FilterPlugin, public ReservePlugin {
 public:
  static constexpr std::string_view kName = "VolumeBinding";
  static PluginInputs Inputs();

  explicit VolumeBinding(const PluginContext& context);

  // How long a live scheduler waits for the promised volumes to be bound.
  std::chrono::seconds bind_timeout() const { return bind_timeout_; }

  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->claims.empty() ? PlacementScope::kNone : PlacementScope::kAnyNode;
  }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;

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
  // The volumes of a class that are free or only reserved, smallest first.
  const std::vector<VolumeNodes>& UnboundVolumes(std::string_view storage_class);
  std::vector<Outcome> MatchWaitingClaims(const PodClass& pod, const NodeMask& nodes);
  // Returns the nodes that are left for provisioning.
  NodeMask MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome);
  void Provision(const NodeMask& nodes, Outcome& outcome) const;

  const Cluster& cluster_;
  std::chrono::seconds bind_timeout_;
  KeyedCache<std::string, std::vector<VolumeNodes>> unbound_volumes_;
};

}  // namespace stowage
