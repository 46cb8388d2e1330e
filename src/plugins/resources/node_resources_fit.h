#pragma once

#include "framework/registry.h"
#include "plugins/resources/resource_scorer.h"

namespace stowage {
namespace dra {
class ExtendedResources;
}

// Keeps pods off nodes that lack room for their requests, and scores the rest by how full they would be.
class NodeResourcesFit final : public Plugin, public PreFilterPlugin, public FilterPlugin, public ResourceScorer {
 public:
  static constexpr std::string_view kName = "NodeResourcesFit";

  explicit NodeResourcesFit(const PluginContext& context);

  bool IsNodeLocal() const override { return true; }
  uint64_t Revision() override;
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }
  std::vector<PodResources::Amount> CountedResources(const PodClass& pod) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;
  bool AddTo(ResourceFormula& formula, const PodClass& pod, int32_t weight) override;
  bool SpreadsPods() const override { return strategy_.kind == FitStrategy::Kind::kLeastAllocated; }

 private:
  bool Counts(const PodResources::Amount& amount) const;
  // Whether a DeviceClass serves it where a node does not list it. No sum over all nodes then holds.
  bool IsBackedByDevices(const PodResources::Amount& amount) const;

  const Cluster& cluster_;
  std::vector<std::string> ignored_resources_;
  std::vector<std::string> ignored_groups_;
  dra::ExtendedResources* backed_ = nullptr;  // Null where the profile does not allocate devices.
  FitStrategy strategy_;
  ScoredResources scored_;
  // Kept for their memory.
  std::vector<ResourceTerm> needs_;
  NodeMask roomy_;
};

}  // namespace stowage
