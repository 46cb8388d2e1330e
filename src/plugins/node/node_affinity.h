#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"
#include "framework/score_normalizer.h"

namespace stowage {

// Holds pods to their nodeSelector and node affinity, and to the profile's addedAffinity.
// Each distinct set of rules becomes masks once.
class NodeAffinity final : public Plugin, public PreFilterPlugin, public FilterPlugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "NodeAffinity";

  explicit NodeAffinity(const PluginContext& context);

  PodTraits ConcernedTraits() const override {
    return *added_ == NodeConstraints() ? PodTraits::kNodeConstraints : PodTraits::kAnyPod;
  }
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  struct Masks {
    NodeMask allowed;
    std::vector<NodeMask> preferred;  // One for each preferred term.
  };

  const Masks& MasksOf(const Shared<NodeConstraints>& rules);

  const NodeTable& nodes_;
  Shared<NodeConstraints> added_;
  KeyedCache<Shared<NodeConstraints>, Masks> masks_;
  ScoreNormalizer normalizer_;
};

}  // namespace stowage
