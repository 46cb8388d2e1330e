#pragma once

#include <string_view>
#include <vector>

#include "cluster/cluster.h"
#include "model/node_pool.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/policy/search_args.h"

namespace stowage {

// That of its instance type, else that of its annotation.
std::optional<double> PriceOf(const Node& node, const Prices& prices);
inline double CostOf(const Node& node, const Prices& prices) { return PriceOf(node, prices).value_or(1); }

// Compares each pool before a plan with what the plan leaves.
class PoolSurvey {
 public:
  // Takes the cluster as it is before the plan. All three must outlive it.
  PoolSurvey(const Cluster& cluster, std::string_view label, const Prices& prices);

  // By name. The nodes that are `gone` count for nothing.
  std::vector<PoolChange> Changes(const NodeMask& gone) const;

 private:
  using States = std::map<std::string_view, PoolChange::State>;

  States Survey(const NodeMask& nodes) const;

  const Cluster& cluster_;
  std::string_view label_;
  const Prices& prices_;
  std::vector<PoolChange> before_;
};

}  // namespace stowage
