#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"
#include "framework/score_normalizer.h"

namespace stowage {

// Keeps pods off nodes whose taints they do not tolerate, and prefers nodes with few PreferNoSchedule taints.
// Each distinct list of tolerations is matched against each distinct taint once.
class TaintToleration final : public Plugin, public FilterPlugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "TaintToleration";

  explicit TaintToleration(const PluginContext& context);

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kNone; }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  struct Untolerated {
    NodeMask barred;
    std::vector<const NodeMask*> discouraged;  // One mask for each PreferNoSchedule taint.
  };

  const Untolerated& Match(const PodClass& pod);

  const NodeTable& nodes_;
  bool names_taints_;
  KeyedCache<Shared<Tolerations>, Untolerated> matches_;
  ScoreNormalizer normalizer_;
};

}  // namespace stowage
