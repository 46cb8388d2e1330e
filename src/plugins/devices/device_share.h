#pragma once

#include "cluster/change_cursor.h"
#include "framework/registry.h"
#include "plugins/devices/gpus/gpu_reader.h"

namespace stowage {

// Fits GPU requests card by card: a share on one card, and whole requests on wholly free cards.
// NodeResourcesFit still counts nvidia.com/gpu, and where that count tells all, this plugin adds nothing to it.
class DeviceShare final : public Plugin, public FilterPlugin, public ReservePlugin {
 public:
  static constexpr std::string_view kName = "DeviceShare";
  static PluginInputs Inputs();

  // The resources that it takes over from NodeResourcesFit.
  static std::vector<std::string> JudgedResources();

  explicit DeviceShare(const PluginContext& context);

  bool IsNodeLocal() const override { return true; }
  std::vector<std::string> TakeWarnings() override { return reader_.TakeWarnings(); }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;

 private:
  void CatchUp();

  const Cluster& cluster_;
  GpuReader reader_;
  ChangeCursor cursor_;
  IdVector<NodeId, NodeGpus> gpus_;
  IdVector<NodeId, GpuRoom> rooms_;
  NodeMask beyond_count_;  // The nodes that are not plain.
  NodeMask evaluated_;     // Kept for its memory.
};

}  // namespace stowage
