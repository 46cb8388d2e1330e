#pragma once

#include <algorithm>

#include "framework/registry.h"
#include "plugins/resources/balance_column.h"
#include "plugins/resources/resource_scorer.h"

namespace stowage {

// Prefers nodes on which the pod would leave the resources evenly used, or in later versions, more evenly than before.
class NodeResourcesBalancedAllocation final : public Plugin, public ResourceScorer {
 public:
  static constexpr std::string_view kName = "NodeResourcesBalancedAllocation";

  explicit NodeResourcesBalancedAllocation(const PluginContext& context)
      : fast_paths_(context.cluster.fast_paths()),
        scored_(context.args["resources"], 1, context.cluster.resources()),
        scores_the_change_(context.features.balance_scores_the_change),
        skips_pods_without_requests_(context.features.balance_skips_pods_without_requests),
        before_(context.cluster) {}

  bool IsNodeLocal() const override { return true; }

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override {
    const ResourceTerms terms = TermsOf(pod);
    if (terms.empty() && skips_pods_without_requests_) return;
    (scores_the_change_ ? AddBalanceChangeScores : AddBalanceScores)(terms, fast_paths_, nodes, scores);
  }
  bool AddTo(ResourceFormula& formula, const PodClass& pod, int32_t weight) override {
    formula.balance = TermsOf(pod);
    formula.balance_weight = weight;
    if (formula.balance.size() != 2) return formula.balance.empty() && skips_pods_without_requests_;
    if (scores_the_change_) formula.balance_before = &before_.Of(formula.balance);
    return true;
  }

 private:
  // None for a pod that requests nothing. Such pods change no balance, so they would all go to one node.
  ResourceTerms TermsOf(const PodClass& pod) {
    const ResourceTerms terms = scored_.For(pod.resources, &PodResources::Amount::requested);
    return !skips_pods_without_requests_ || std::ranges::any_of(terms, &ResourceTerm::request) ? terms
                                                                                               : ResourceTerms();
  }

  FastPaths fast_paths_;
  ScoredResources scored_;
  bool scores_the_change_;
  bool skips_pods_without_requests_;
  BalanceColumn before_;
};

}  // namespace stowage
