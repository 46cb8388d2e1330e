#pragma once

#include <algorithm>

#include "framework/registry.h"
#include "plugins/resource_estimates.h"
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
    if (const ResourceTerms terms = TermsOf(pod); !terms.empty()) AddBalanceScores(terms, tuning_, nodes, sheet);
  }
  bool Estimate(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet, NodeMask& unsure) override {
    const ResourceTerms terms = TermsOf(pod);
    return terms.empty() || EstimateBalanceScores(terms, nodes, sheet, unsure);
  }

 private:
  // None for a pod that requests nothing. Such pods change no balance, so they would all go to one node.
  ResourceTerms TermsOf(const PodClass& pod) {
    const ResourceTerms terms = scored_.For(pod.demand, &Demand::Amount::requested);
    return std::ranges::any_of(terms, &ResourceTerm::request) ? terms : ResourceTerms();
  }

  Tuning tuning_;
  ScoredResources scored_;
};

}  // namespace stowage
