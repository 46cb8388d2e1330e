#include "rebalance/optimize/pools.h"

#include "rebalance/optimize/node_use.h"
#include "rebalance/policy/prices.h"

namespace stowage {

std::optional<double> PriceOf(const Node& node, const Prices& prices) {
  if (const double* listed = FindOrNull(prices, InstanceTypeOf(node))) return *listed;
  return ParsePrice(node.meta.annotations.Value(kHourlyCostAnnotation));
}

PoolSurvey::PoolSurvey(const Cluster& cluster, std::string_view label, const Prices& prices)
    : cluster_(cluster), label_(label), prices_(prices) {
  for (const auto& [pool, state] : Survey(cluster.nodes().all())) before_.push_back({std::string(pool), state});
}

PoolSurvey::States PoolSurvey::Survey(const NodeMask& nodes) const {
  States states;
  std::map<std::string_view, NodeUse> uses;
  for (const NodeId node : nodes) {
    const std::string_view pool = PoolOf(cluster_.nodes()[node], label_);
    ++states[pool].nodes;
    states[pool].cost += CostOf(cluster_.nodes()[node], prices_);
    uses[pool].Add(UseOfNode(cluster_, node));
  }
  for (auto& [pool, state] : states) {
    const NodeUse& use = uses[pool];
    state.cpu = use.cpu.RequestedPercent();
    state.memory = use.memory.RequestedPercent();
    state.gpu = use.gpus.RequestedPercent();
  }
  return states;
}

std::vector<PoolChange> PoolSurvey::Changes(const NodeMask& gone) const {
  States after = Survey(cluster_.nodes().all() - gone);
  std::vector<PoolChange> changes = before_;
  for (PoolChange& change : changes) change.after = after[change.pool];
  return changes;
}

}  // namespace stowage
