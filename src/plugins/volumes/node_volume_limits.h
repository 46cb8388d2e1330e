#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"

namespace stowage {

// Keeps the volumes attached to a node within each CSI driver's limit. A volume that two pods share counts once.
// A driver may also ask that its volumes stay off the nodes where it is not installed.
class NodeVolumeLimits final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodeVolumeLimits";
  static PluginInputs Inputs();

  explicit NodeVolumeLimits(const PluginContext& context) : cluster_(context.cluster), without_driver_(cluster_) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kVolumes; }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->HasVolumes() ? PlacementScope::kOwnNode : PlacementScope::kNone;
  }

  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return other.spec->HasVolumes(); }

 private:
  void RequireDriver(const std::string& name, FeasibleNodes& feasible);

  const Cluster& cluster_;
  KeyedCache<std::string, NodeMask> without_driver_;
};

}  // namespace stowage
