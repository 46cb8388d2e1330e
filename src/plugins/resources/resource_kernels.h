#pragma once

#include "plugins/resources/resource_math.h"

// The vector forms of resource_math.h. Scores are exact only on nodes whose capacities are not huge.
namespace stowage::kernels {

void KeepNodesWithRoom(ResourceTerms terms, NodeMask& nodes);
void AddFitScores(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores);
void AddBalanceScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores);
void AddBalanceChangeScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores);

}  // namespace stowage::kernels
