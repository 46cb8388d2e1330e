#include "plugins/resources/resource_scorer.h"

#include <algorithm>

namespace stowage {
namespace {

class ResourceEstimator final : public ScoreEstimator {
 public:
  bool Include(ScorePlugin& scorer, int32_t weight) override {
    auto* known = dynamic_cast<ResourceScorer*>(&scorer);
    if (known) scorers_.push_back({known, weight});
    return known != nullptr;
  }

  bool Estimate(const PodClass& pod, const NodeMask& nodes, ScoreColumn& column, NodeMask& unsure) override {
    formula_ = {};
    for (const auto& [scorer, weight] : scorers_) {
      if (!scorer->AddTo(formula_, pod, weight)) return false;
    }
    return EstimateResourceScores(formula_, nodes, column, unsure);
  }

  std::span<const int32_t> TotalsOf(std::span<const NodeId> nodes) override {
    for (const ResourceTerm& term : formula_.fit) {
      for (const NodeId node : nodes) term.column->PrefetchSums(node);
    }
    totals_.clear();
    for (const NodeId node : nodes) totals_.push_back(formula_.TotalOf(node));
    return totals_;
  }

 private:
  struct Weighted {
    ResourceScorer* scorer;
    int32_t weight;
  };

  std::vector<Weighted> scorers_;
  ResourceFormula formula_;
  std::vector<int32_t> totals_;
};

}  // namespace

int32_t ResourceFormula::TotalOf(NodeId node) const {
  const int32_t by_fit = fit.empty() ? 0 : FitScore(*fit_strategy, fit, node) * fit_weight;
  if (balance.empty()) return by_fit;
  const int32_t after = BalanceScore(balance, node);
  return by_fit + (balance_before ? BalanceChange((*balance_before)[Index(node)], after) : after) * balance_weight;
}

std::unique_ptr<ScoreEstimator> ResourceScorer::MakeEstimator() { return std::make_unique<ResourceEstimator>(); }

}  // namespace stowage
