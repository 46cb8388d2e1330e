#include "rebalance/plan/plan.h"

#include <array>
#include <set>

namespace stowage {

std::string_view NameOf(NodeClass node_class) {
  constexpr std::array kNames = {"underutilized", "appropriate", "overutilized", "empty"};
  return kNames.at(static_cast<size_t>(node_class));
}

std::string_view NameOf(PlanMode mode) {
  constexpr std::array kNames = {"unverified", "predicted", "steered"};
  return kNames.at(static_cast<size_t>(mode));
}

std::vector<std::string> Plan::NodesIn(NodeClass node_class) const {
  std::set<std::string> names;
  for (const UtilizationReport& report : utilization) {
    for (const UtilizationReport::Row& row : report.nodes) {
      const NodeClass own = row.before.node_class;
      if (own == node_class || (own == NodeClass::kEmpty && node_class == NodeClass::kUnderutilized)) {
        names.insert(row.node);
      }
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace stowage
