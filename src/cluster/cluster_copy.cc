#include "cluster/cluster_copy.h"

#include "cluster/cluster.h"

namespace stowage {

ClusterCopy Cluster::Copy() const {
  const auto name_of = [&](std::optional<NodeId> node) {
    return node ? std::string_view(nodes_.NameOf(*node)) : std::string_view();
  };
  ClusterCopy copy{.snapshot = {.objects = objects_}};
  copy.snapshot.nodes.reserve(nodes_.size());
  for (const NodeId node : nodes_.all()) copy.snapshot.nodes.push_back(nodes_[node]);
  for (const PodId id : AllPods()) {
    const PodState& state = states_[id];
    const Pod& own = copy.snapshot.pods.emplace_back(pod(id));
    if (state.listed && !state.allocation && !state.nomination && own.status.nominated_node.empty() &&
        name_of(state.node) == own.node_name)
      continue;
    copy.pods.push_back({copy.snapshot.pods.size() - 1, std::string(name_of(state.node)),
                         std::string(name_of(state.nomination)), state.allocation, state.listed});
  }
  for (const auto& [key, id] : budgets_.ids()) copy.budgets.push_back({key, budgets_.Allowed(id)});
  return copy;
}

Cluster::Cluster(ClusterCopy copy, FastPaths fast_paths, const Features& features)
    : Cluster(std::move(copy.snapshot), fast_paths, features) {
  for (ClusterCopy::PodState& state : copy.pods) {
    const auto id = IdAt<PodId>(state.position);
    if (NodeOf(id)) Unplace(id);
    Nominate(id, nodes_.Find(state.nominated_node));
    if (const std::optional<NodeId> node = nodes_.Find(state.node)) Place(id, *node, std::move(state.allocation));
    states_[id].listed = state.listed;
    if (!state.listed) --states_[id].pod_class->stored;
  }
  for (const auto& [key, allowed] : copy.budgets) {
    const BudgetId id = budgets_.ids().at(key);
    budgets_.Charge(id, budgets_.Allowed(id) - allowed);
  }
}

}  // namespace stowage
