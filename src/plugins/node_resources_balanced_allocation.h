#pragma once

#include <algorithm>

#include "framework/registry.h"
#include "plugins/resource_math.h"

namespace stowage {

// Prefers nodes on which the pod would leave the resources evenly used.
class NodeResourcesBalancedAllocation final : public Plugin, public Scorer {
 public:
  static constexpr std::string_view kName = "NodeResourcesBalancedAllocation";

  explicit NodeResourcesBalancedAllocation(const PluginContext& context)
      : tuning_(context.cluster.tuning()), scored_(context.args["resources"], 1, context.cluster.resources()) {}

  bool IsNodeLocal() const override { return true; }

  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override {
    const ResourceTerms terms = scored_.For(pod.demand, &Demand::Amount::requested);
    // Pods that request nothing change no balance, so they would all go to one node.
    if (std::ranges::any_of(terms, &ResourceTerm::request)) AddBalanceScores(terms, tuning_, nodes, sheet);
  }

 private:
  Tuning tuning_;
  ScoredResources scored_;
};

}  // namespace stowage
