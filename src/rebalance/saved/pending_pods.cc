#include "rebalance/saved/pending_pods.h"

#include "rebalance/optimize/compact_model.h"
#include "rebalance/optimize/queue.h"

namespace stowage {

void LookAhead(const SavedPlan& saved, Trial& trial) {
  const Cluster& cluster = trial.cluster();
  const std::string digest = saved.Digest();
  for (const NodeId id : NodeMask(cluster.nodes().all())) {
    if (cluster.nodes()[id].meta.annotations.Value(kCordonedByAnnotation) != digest) continue;
    Node node = cluster.nodes()[id];
    node.cordoned = false;
    std::erase(node.taints, CordonTaint());
    trial.SetNode(std::move(node));
  }
  for (const PodId pod : cluster.AllPods()) {
    if (cluster.pod(pod).meta.terminating && cluster.NodeOf(pod)) trial.Unplace(pod);
  }
}

std::map<std::string, std::string> NodesThatPendingPodsNeed(const SavedPlan& saved, Scheduler& scheduler,
                                                            const NodeMask& freed) {
  std::map<std::string, std::string> needed;
  if (freed.None()) return needed;
  Cluster& cluster = scheduler.cluster();
  Trial trial(cluster);
  LookAhead(saved, trial);
  NodeMask staying = cluster.nodes().all() - freed;
  const PendingQueue queue = ReadQueue(scheduler);
  for (const Waiter& waiter : queue.waiters) {
    if (!KeepsNodeInUse(cluster.pod(waiter.pods[0])) || PlaceWaiter(scheduler, trial, waiter, staying) ||
        !PlaceWaiter(scheduler, trial, waiter, cluster.nodes().all())) {
      continue;
    }
    for (const PodId pod : waiter.pods) {
      const NodeId node = *cluster.NodeOf(pod);
      if (staying.Has(node)) continue;
      staying.Add(node);
      needed[cluster.nodes().NameOf(node)] = cluster.pod(pod).meta.Key() + " is Pending, and fits no node that stays";
    }
  }
  return needed;
}

std::map<std::string, std::string> PodsLeftWithoutRoom(const SavedPlan& saved, Scheduler& scheduler) {
  std::map<std::string, std::string> left;
  if (saved.waiting_pods.empty()) return left;
  Cluster& cluster = scheduler.cluster();
  Trial trial(cluster);
  LookAhead(saved, trial);
  PlaceQueue(scheduler, trial);
  const FlatSet<std::string> wanted(saved.waiting_pods.begin(), saved.waiting_pods.end());
  const PendingQueue queue = ReadQueue(scheduler);
  for (const Waiter& waiter : queue.waiters) {
    for (const PodId pod : waiter.pods) {
      const std::string key = cluster.pod(pod).meta.Key();
      if (wanted.contains(key)) left[key] = WhyUnplaced(scheduler, waiter);
    }
  }
  for (const auto& [pod, reason] : queue.skipped) {
    const ObjectMeta& meta = cluster.pod(pod).meta;
    if (wanted.contains(meta.Key()) && !meta.terminating) left[meta.Key()] = reason;
  }
  return left;
}

}  // namespace stowage
