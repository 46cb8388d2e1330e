#pragma once

#include "framework/registry.h"
#include "plugins/devices/gpus/gpu_index.h"

namespace stowage {

// Fits GPU requests card by card: a share on one card, a split on as many as it names, and whole requests on wholly
// free cards. NodeResourcesFit still counts nvidia.com/gpu, and where that count tells all, this plugin adds nothing to
// it.
class DeviceShare final : public Plugin, public FilterPlugin, public ReservePlugin {
 public:
  static constexpr std::string_view kName = "DeviceShare";
  static PluginInputs Inputs();

  // The resources that it takes over from NodeResourcesFit.
  static std::vector<std::string> JudgedResources();

  explicit DeviceShare(const PluginContext& context);

  PodTraits ConcernedTraits() const override { return PodTraits::kExtendedResources; }
  bool IsNodeLocal() const override { return true; }
  std::vector<std::string> TakeWarnings() override { return gpus_.TakeWarnings(); }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;

 private:
  const Cluster& cluster_;
  GpuIndex& gpus_;
  NodeMask evaluated_;  // Kept for its memory.
};

}  // namespace stowage
