#include "rebalance/plan/pass.h"

#include <algorithm>

namespace stowage {

Pass::Pass(Scheduler& scheduler, const Policy& policy, const PlanOptions& options)
    : scheduler_(scheduler), policy_(policy), options_(options), progress_(scheduler.cluster(), options.recent) {
  for (const PolicyProfile& profile : policy.profiles) evictors_.emplace_back(profile.evictor, cluster(), options.now);
  for (const bool balances : {false, true}) {
    for (size_t i = 0; i < policy.profiles.size(); ++i) {
      for (const StrategyEntry& entry : policy.profiles[i].strategies) {
        if (entry.balances == balances)
          strategies_.push_back({*this, strategies_.size(), entry, policy.profiles[i], evictors_[i]});
      }
    }
  }
  for (const Move& made : options.recent.made) progress_.Add(made, FindPod(made));
}

Result<> Pass::Refresh() {
  progress_.OnClusterChange();
  nodes_ = cluster().nodes().Matching(policy_.nodes) & cluster().nodes().ready();
  for (Evictor& evictor : evictors_) STOWAGE_TRY(evictor.Refresh());
  return {};
}

std::optional<NodeId> Pass::BoundNode(PodId id) const {
  const Pod& pod = cluster().pod(id);
  return pod.IsFinished() ? cluster().nodes().Find(pod.node_name) : cluster().NodeOf(id);
}

std::optional<PodId> Pass::FindPod(const Move& move) const {
  const std::optional<PodId> pod = cluster().FindPod(move.pod);
  return pod && cluster().pod(*pod).meta.uid == move.uid ? pod : std::nullopt;
}

std::vector<PodId> FindPodsToEvict(const StrategyContext& context, const std::function<bool(PodId)>& is_wanted,
                                   const std::function<void(std::vector<PodId>&)>& prioritize) {
  const Pass& pass = context.pass;
  const Cluster& cluster = pass.cluster();
  std::vector<PodId> pods;
  for (const PodId pod : cluster.AllPods()) {
    if (pass.IsCancelled()) return {};
    const std::optional<NodeId> node = pass.IsCandidate(pod) ? pass.BoundNode(pod) : std::nullopt;
    if (node && pass.nodes().Has(*node) && is_wanted(pod)) pods.push_back(pod);
  }
  const EvictionOrder order = context.profile.order.value_or(EvictionOrder::Descheduler());
  std::ranges::transform(PodRanker(cluster, order).Rank(pods), pods.begin(), &RankedPod::pod);
  if (context.profile.order) return pods;
  std::ranges::stable_sort(pods, {}, [&](PodId pod) -> const std::string& { return cluster.pod(pod).node_name; });
  if (prioritize) prioritize(pods);
  return pods;
}

}  // namespace stowage
