#pragma once

#include "plugins/resources/resource_math.h"

// The two NodeResources scores from the columns' sketches, 32 nodes at a time, as Scorer::Estimate asks for them.
// A node is unsure where a share is so close above a whole percent that the approximation's error could cross it.
namespace stowage {

bool EstimateFitScores(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores,
                       NodeMask& unsure);
bool EstimateBalanceScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure);
// For two terms. `before` has each node's exact balance score without the requests.
bool EstimateBalanceChangeScores(ResourceTerms terms, const ScoreColumn& before, const NodeMask& nodes,
                                 NodeScores& scores, NodeMask& unsure);

}  // namespace stowage
