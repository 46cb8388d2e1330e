#pragma once

#include <algorithm>

#include "framework/registry.h"
#include "plugins/resources/resource_estimates.h"
#include "plugins/resources/resource_math.h"

namespace stowage {

// Prefers nodes on which the pod would leave the resources evenly used.
class NodeResourcesBalancedAllocation final : public Plugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "NodeResourcesBalancedAllocation";

  explicit NodeResourcesBalancedAllocation(const PluginContext& context)
      : fast_paths_(context.cluster.fast_paths()), scored_(context.args["resources"], 1, context.cluster.resources()) {}

  bool IsNodeLocal() const override { return true; }

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override {
    if (const ResourceTerms terms = TermsOf(pod); !terms.empty()) AddBalanceScores(terms, fast_paths_, nodes, scores);
  }
  bool UpperBound(const PodClass& pod, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure) override {
    const ResourceTerms terms = TermsOf(pod);
    return terms.empty() || EstimateBalanceScores(terms, nodes, scores, unsure);
  }

 private:
  // None for a pod that requests nothing. Such pods change no balance, so they would all go to one node.
  ResourceTerms TermsOf(const PodClass& pod) {
    const ResourceTerms terms = scored_.For(pod.resources, &PodResources::Amount::requested);
    return std::ranges::any_of(terms, &ResourceTerm::request) ? terms : ResourceTerms();
  }

  FastPaths fast_paths_;
  ScoredResources scored_;
};

}  // namespace stowage
