#pragma once

#include "dra/plugin/pod_claims.h"
#include "framework/registry.h"

namespace stowage {

// GpuPacking's counterpart for the devices of dynamic resource allocation. It prefers the node where a pod takes the
// smallest devices, leaves the fewest of their kind free, and strands the fewest without CPU or memory. It scores pods
// without claims too, for the last of those.
class DevicePacking final : public Plugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "DevicePacking";

  explicit DevicePacking(const PluginContext& context)
      : cluster_(context.cluster), resolver_(cluster_.index<dra::ClaimResolver>()) {}

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;
  bool FillsNodesInOrder() const override { return true; }

 private:
  double CostOn(NodeId node, const PodClass& pod, const dra::Demand* demand,
                std::span<const dra::Segment* const> segments) const;

  const Cluster& cluster_;
  dra::ClaimResolver& resolver_;
  IdVector<NodeId, double> costs_;  // Kept for its memory.
};

}  // namespace stowage
