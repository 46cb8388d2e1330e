#include "rebalance/plan/node_preferences.h"

#include <algorithm>
#include <utility>

namespace stowage {

const NodePreferences::NodesByWeight& NodePreferences::Of(const Pod& pod) {
  const NodeTable& nodes = pass_.cluster().nodes();
  const auto [entry, is_new] = known_.try_emplace(pod.spec->node_constraints);
  NodesByWeight& by_weight = entry->second;
  if (!is_new) return by_weight;
  const auto add = [&](int64_t weight, const NodeMask& more) {
    if (more.Any()) by_weight.try_emplace(weight, nodes.capacity()).first->second |= more;
  };
  add(0, nodes.all());
  for (const PreferredSchedulingTerm& preferred : pod.spec->node_constraints->preferred) {
    const NodeMask matching = nodes.Matching(preferred.term);
    for (const auto& [weight, alike] : std::exchange(by_weight, {})) {
      add(weight, alike - matching);
      add(weight + preferred.weight, alike & matching);
    }
  }
  return by_weight;
}

int64_t NodePreferences::WeightOf(const Pod& pod, NodeId node) {
  return std::ranges::find_if(Of(pod), [&](const auto& level) { return level.second.Has(node); })->first;
}

int64_t NodePreferences::BestWeight(const Pod& pod, const NodeMask& nodes) {
  int64_t best = 0;
  for (const auto& [weight, alike] : Of(pod)) best = alike.Intersects(nodes) ? weight : best;
  return best;
}

std::optional<std::string> NodePreferences::EvictionReason(const NodeAffinityArgs& args, const Pod& pod, NodeId node) {
  if (args.BreaksRequired(pod, pass_.cluster().nodes()[node])) return "its node no longer meets its required affinity";
  if (args.MindsPreferences(pod) && WeightOf(pod, node) < BestWeight(pod, pass_.nodes()))
    return "it prefers another node";
  return std::nullopt;
}

}  // namespace stowage
