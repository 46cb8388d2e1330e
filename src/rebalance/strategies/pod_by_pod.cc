#include "rebalance/strategies/pod_by_pod.h"

#include <algorithm>

namespace stowage {

const EvictionOrder& UpstreamOrder() {
  static const EvictionOrder kOrder{.chain = {{OrderKey::kPriority}, {OrderKey::kQos}, {OrderKey::kPreferNoEviction}}};
  return kOrder;
}

NodeId PodByPod::HomeOf(PodId pod) const {
  const std::optional<NodeId> placed = cluster().NodeOf(pod);
  return placed ? *placed : *cluster().nodes().Find(cluster().pod(pod).node_name);
}

void PodByPod::Look() {
  std::vector<PodId> found;
  for (const PodId id : draft().focus() ? std::vector{draft().focus()->pod} : cluster().AllPods()) {
    const Pod& pod = cluster().pod(id);
    if (!draft().IsCandidate(id) || (pod.IsFinished() && purpose_ != Purpose::kRemoves) || !Covers(id)) continue;
    const std::optional<NodeId> node = pod.IsFinished() ? cluster().nodes().Find(pod.node_name) : cluster().NodeOf(id);
    if (node && draft().sources().Has(*node) && Charge(id)) found.push_back(id);
  }
  const std::optional<EvictionOrder>& chosen = mandate().profile.order;
  charged_.clear();
  for (const RankedPod& ranked :
       PodRanker(cluster(), draft().usage(), chosen ? *chosen : UpstreamOrder()).Rank(found)) {
    charged_.push_back(ranked.pod);
  }
  if (chosen) return;
  std::ranges::stable_sort(charged_, {}, [&](PodId pod) -> const std::string& { return cluster().pod(pod).node_name; });
  Prioritize(charged_);
}

void PodByPod::Propose() {
  std::vector<PodId> waiting;
  for (const PodId pod : charged_) {
    if (draft().WasEvicted(pod)) continue;
    if (draft().Postpones(pod)) {
      waiting.push_back(pod);
    } else if (std::optional<std::string> reason = Charge(pod)) {
      draft().Propose(mandate(), {.pod = pod,
                                  .reason = std::move(*reason),
                                  .removes = purpose_ == Purpose::kRemoves,
                                  .aim = [&](FeasibleNodes& feasible) { Aim(pod, feasible); }});
    }
  }
  charged_ = std::move(waiting);
}

}  // namespace stowage
