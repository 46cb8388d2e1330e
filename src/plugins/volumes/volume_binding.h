#pragma once

#include <chrono>

#include "framework/registry.h"
#include "plugins/volumes/claim_matcher.h"

namespace stowage {

// Keeps a pod on nodes that reach its bound volumes, and on which each claim that waits for it can get a volume: the
// smallest free one that suits, else one that its class provisions. Reserve assumes those volumes for the pod,
// and PreBind has them bound.
class VolumeBinding : public Plugin,
                      public PreFilterPlugin,
                      public FilterPlugin,
                      public ReservePlugin,
                      public PreBindPlugin {
 public:
  static constexpr std::string_view kName = "VolumeBinding";
  static PluginInputs Inputs();

  explicit VolumeBinding(const PluginContext& context);

  PodTraits ConcernedTraits() const override { return PodTraits::kVolumes; }
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->claims.empty() ? PlacementScope::kNone : PlacementScope::kAnyNode;
  }
  bool DependsOn(const PodClass& /*pod*/, const PodClass& other) override { return !other.spec->claims.empty(); }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;
  std::optional<PreBindWork> PreBind(PodId pod, NodeId node, const Allocation& allocation) override;

 protected:
  const Cluster& cluster() const { return cluster_; }
  ClaimMatcher& matcher() { return matcher_; }

 private:
  const Cluster& cluster_;
  ClaimMatcher matcher_;
  std::chrono::seconds bind_timeout_;
};

}  // namespace stowage
