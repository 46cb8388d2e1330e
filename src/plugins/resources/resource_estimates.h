#pragma once

#include "plugins/resources/resource_math.h"

namespace stowage {

// What the two NodeResources plugins score one pod by. A part with no terms gives no points.
struct ResourceFormula {
  const FitStrategy* fit_strategy = nullptr;
  ResourceTerms fit;
  int32_t fit_weight = 0;

  ResourceTerms balance;
  int32_t balance_weight = 0;
  // Where the change in balance is what is scored: each node's exact balance score without the requests.
  const ScoreColumn* balance_before = nullptr;

  int32_t TotalOf(NodeId node) const;
};

// ScoreEstimator::Estimate, in one pass over the columns' ApproximateUtilization. A node is unsure where a share is so
// close above a whole percent that the approximation's error could cross it.
bool EstimateResourceScores(const ResourceFormula& formula, const NodeMask& nodes, ScoreColumn& column,
                            NodeMask& unsure);

}  // namespace stowage
