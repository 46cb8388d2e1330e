#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"

namespace stowage {

// Keeps a pod off nodes whose kubelet does not declare every feature that the pod's spec uses.
class NodeDeclaredFeatures final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodeDeclaredFeatures";

  explicit NodeDeclaredFeatures(const PluginContext& context);

  PodTraits ConcernedTraits() const override { return PodTraits::kNodeFeatures; }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;

 private:
  NodeFeatures RequiredBy(const PodClass& pod) const { return pod.spec->required_node_features.Without(unchecked_); }
  std::string NamesMissingOn(NodeId node, NodeFeatures required) const;

  const NodeTable& nodes_;
  NodeFeatures unchecked_;
  bool names_missing_features_;
  KeyedCache<uint32_t, NodeMask> lacking_;  // By the features required.
};

}  // namespace stowage
