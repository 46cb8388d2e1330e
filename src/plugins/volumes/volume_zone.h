#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps a pod in the zones and regions that its volumes' labels name. A node with no such label at all passes.
class VolumeZone final : public Plugin, public PreFilterPlugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "VolumeZone";
  static PluginInputs Inputs();

  explicit VolumeZone(const PluginContext& context) : cluster_(context.cluster) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kVolumes; }
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }

 private:
  const Cluster& cluster_;
};

}  // namespace stowage
