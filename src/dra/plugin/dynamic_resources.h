#pragma once

#include "dra/plugin/pod_claims.h"
#include "framework/registry.h"

namespace stowage {

// Keeps a pod on nodes where all its ResourceClaims can be allocated together, and which reach those that have been.
// Reserve chooses the devices, and PreBind writes them to the claims. A pod without claims costs it one test.
class DynamicResources final : public Plugin,
                               public PreEnqueuePlugin,
                               public PreFilterPlugin,
                               public FilterPlugin,
                               public DeallocatePlugin,
                               public ScorePlugin,
                               public ReservePlugin,
                               public PreBindPlugin {
 public:
  static constexpr std::string_view kName = "DynamicResources";
  static PluginInputs Inputs();

  explicit DynamicResources(const PluginContext& context);

  PodTraits ConcernedTraits() const override { return PodTraits::kResourceClaims | PodTraits::kExtendedResources; }
  std::optional<std::string> PreEnqueue(const PodClass& pod) override;
  bool AwaitsObjects(const PodClass& pod) override;
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override;
  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return resolver_.IsConcerned(other); }
  std::shared_ptr<void> HoldAgainstPreemption(const PodClass& pod, std::span<const PodId> victims) override;
  bool AwaitsRelease(const PodClass& pod, NodeId node) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;
  std::optional<PreBindWork> PreBind(PodId pod, NodeId node, const Allocation& allocation) override;
  std::optional<Deallocation> Deallocate(PodId pod, Framework& framework) override;

 private:
  dra::Allocator& allocator() const { return cluster_.index<dra::Allocator>(); }
  void FilterVariant(const PodClass& pod, const dra::PodClaims& claims, const dra::PodClaims::Variant& variant,
                     FeasibleNodes& feasible);
  void RejectNodesAwaitedByNominees(FeasibleNodes& feasible) const;

  const Cluster& cluster_;
  dra::ClaimResolver& resolver_;
  bool preempts_;
  dra::Allocator::Order order_;
  Duration binding_timeout_;
  NodeMask judged_;  // Kept for its memory.
};

}  // namespace stowage
