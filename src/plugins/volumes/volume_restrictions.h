#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps a ReadWriteOncePod claim to one pod, and pods that mount the same disk for writing on different nodes.
class VolumeRestrictions final : public Plugin, public PreFilterPlugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "VolumeRestrictions";
  static PluginInputs Inputs();

  explicit VolumeRestrictions(const PluginContext& context) : cluster_(context.cluster) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kVolumes; }
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  // Linear in the classes, but only for a pod that names a disk directly, which few still do.
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    if (!pod.spec->claims.empty()) return PlacementScope::kAnyNode;
    return pod.spec->disks.empty() ? PlacementScope::kNone : PlacementScope::kOwnNode;
  }

  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return other.spec->HasVolumes(); }

 private:
  const Cluster& cluster_;
};

}  // namespace stowage
