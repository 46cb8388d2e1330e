#pragma once

#include "cluster/change_cursor.h"
#include "framework/registry.h"
#include "plugins/devices/gpus/gpu_index.h"
#include "plugins/devices/packing/fragmentation_model.h"

namespace stowage {

// Prefers the node and GPU where a pod strands the least GPU, for the mix of pods that the cluster has. It scores
// pods without GPUs too, since they take the CPU and memory that GPU pods need.
//
// The cost of a node is the fall in its FragmentationModel value, weighted by how scarce its GPUs are. The cheapest
// node gets the full score. A decision is one pass over the feasible nodes; the mix is counted again now and then.
class GpuPacking final : public Plugin, public ScorePlugin, public ReservePlugin {
 public:
  static constexpr std::string_view kName = "GpuPacking";

  explicit GpuPacking(const PluginContext& context);

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;
  bool FillsNodesInOrder() const override { return true; }
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;

 private:
  struct NodeValue {
    FreeGpuResources free;
    FreeShareSet free_shares;
    double value = 0;
    bool untouched = false;
  };

  void CatchUp();
  void LearnMix();
  void Evaluate(NodeId node);
  double CostOn(NodeId node, GpuRequest request, const FreeGpuResources& taken) const;

  const Cluster& cluster_;
  GpuIndex& gpus_;
  ChangeCursor cursor_;

  IdVector<NodeId, NodeValue> values_;

  FragmentationModel model_;
  IdVector<NodeId, double> scarcities_;
  int32_t most_gpus_ = 0;
  uint64_t learnt_epoch_ = 0;  // Of the nodes.
  size_t calls_until_recount_ = 0;

  IdVector<NodeId, double> costs_;  // Kept for its memory.
};

}  // namespace stowage
