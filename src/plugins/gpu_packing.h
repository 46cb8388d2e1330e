#pragma once

#include "devices/card_reader.h"
#include "devices/change_follower.h"
#include "devices/packing/appraiser.h"
#include "framework/registry.h"

namespace stowage {

// Prefers the node and card where a pod strands the least GPU, for the mix of pods that the cluster has. It scores
// pods without GPUs too, since they take the CPU and memory that GPU pods need.
//
// The cost of a node is the fall in its Appraiser value, weighted by how scarce its GPUs are. The cheapest node gets
// the full score. A decision is one pass over the feasible nodes; the mix is counted again now and then.
class GpuPacking final : public Plugin, public Scorer, public Reserver {
 public:
  static constexpr std::string_view kName = "GpuPacking";

  explicit GpuPacking(const PluginContext& context);

  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;
  bool FillsNodesInOrder() const override { return true; }
  void Reserve(const PodClass& pod, NodeId node, Grant& grant) override;

 private:
  struct Appraisal {
    GpuStock stock;
    HoleSet holes;
    double value = 0;
    bool untouched = false;
  };

  void CatchUp();
  void LearnMix();
  void Appraise(NodeId node);
  double CostOn(NodeId node, GpuRequest request, const GpuStock& taken) const;

  const Cluster& cluster_;
  CardReader reader_;
  ChangeFollower follower_;
  IdVector<NodeId, NodeCards> cards_;
  IdVector<NodeId, Appraisal> appraisals_;

  Appraiser appraiser_;
  IdVector<NodeId, double> scarcities_;
  int32_t most_cards_ = 0;
  uint64_t learnt_epoch_ = 0;
  size_t calls_until_recount_ = 0;

  IdVector<NodeId, double> costs_;  // Kept for its memory.
};

}  // namespace stowage
