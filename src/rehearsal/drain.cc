#include "rehearsal/drain.h"

#include <algorithm>

#include "rehearsal/controllers.h"
#include "rehearsal/eviction.h"

namespace stowage {
namespace {

void Cordon(Rehearsal& rehearsal, NodeId id) {
  Node node = rehearsal.cluster().nodes()[id];
  node.cordoned = true;
  if (std::ranges::find(node.taints, CordonTaint()) == node.taints.end()) node.taints.push_back(CordonTaint());
  rehearsal.trial().SetNode(std::move(node));
}

// With no labels, no room and no pods, it counts for as little as a Node that has been deleted.
void Retire(Rehearsal& rehearsal, NodeId id) {
  const Cluster& cluster = rehearsal.cluster();
  for (const PodId pod : std::vector(cluster.PodsOn(id).begin(), cluster.PodsOn(id).end())) {
    if (!rehearsal.state(pod).IsActive()) continue;
    Owner& owner = rehearsal.Edit(rehearsal.state(pod).owner);
    if (cluster.pod(pod).BelongsToNode()) --owner.wanted;
    rehearsal.Delete(pod,
                     cluster.pod(pod).BelongsToNode() ? Rehearsal::By::kItsController : Rehearsal::By::kDisruption);
  }
  rehearsal.trial().SetNode(
      {.meta = {.name = cluster.nodes().NameOf(id)}, .taints = {CordonTaint()}, .cordoned = true, .ready = false});
}

// The pods that kubectl would evict, in order of name. It refuses the whole node if one of them has no controller.
std::vector<PodId> PodsToEvict(const Rehearsal& rehearsal, NodeId node, bool force,
                               std::vector<BlockedEviction>& blocked) {
  const Cluster& cluster = rehearsal.cluster();
  std::vector<PodId> pods;
  std::ranges::copy_if(cluster.PodsOn(node), std::back_inserter(pods),
                       [&](PodId pod) { return rehearsal.state(pod).IsActive() && !cluster.pod(pod).BelongsToNode(); });
  std::ranges::sort(pods, {}, [&](PodId pod) { return cluster.pod(pod).meta.Key(); });
  const size_t blocked_before = blocked.size();
  for (const PodId pod : pods) {
    if (!force && !cluster.pod(pod).meta.Controller())
      blocked.push_back({pod, node, std::nullopt, "it has no controller, so kubectl evicts nothing from its node"});
  }
  return blocked.size() == blocked_before ? pods : std::vector<PodId>();
}

// kubectl waits for each pod to go, even one that was deleted before, and only its kubelet can end it.
void BlockOnTerminating(const Rehearsal& rehearsal, NodeId node, std::span<const PodId> pods,
                        std::vector<BlockedEviction>& blocked) {
  for (const PodId pod : pods) {
    const PodState& state = rehearsal.state(pod);
    if (state.stage == PodStage::kTerminating && state.node == node && !rehearsal.cluster().pod(pod).BelongsToNode())
      blocked.push_back(
          {pod, node, std::nullopt, "its node is unreachable, so it stays Terminating and kubectl waits"});
  }
}

void DrainTogether(Rehearsal& rehearsal, std::span<const NodeId> nodes, bool force,
                   std::vector<BlockedEviction>& blocked) {
  std::vector<PodId> left;
  for (const NodeId node : nodes)
    std::ranges::copy(PodsToEvict(rehearsal, node, force, blocked), std::back_inserter(left));
  const auto evict = [&](PodId pod) {
    if (WhyEvictionIsRefused(rehearsal, pod)) return false;
    rehearsal.Delete(pod, Rehearsal::By::kDisruption);
    return true;
  };
  while (std::erase_if(left, evict) > 0) Settle(rehearsal);
  for (const PodId pod : left) {
    EvictionRefusal refusal = *WhyEvictionIsRefused(rehearsal, pod);
    blocked.push_back({pod, *rehearsal.state(pod).node, refusal.budget, std::move(refusal.reason)});
  }
}

}  // namespace

DrainOutcome DrainNodes(Rehearsal& rehearsal, std::span<const NodeId> nodes, size_t surge, bool force) {
  std::vector<PodId> out_of_reach;
  for (const NodeId node : nodes) {
    Cordon(rehearsal, node);
    if (IsUnreachable(rehearsal.cluster().nodes()[node]))
      std::ranges::copy(rehearsal.cluster().PodsOn(node), std::back_inserter(out_of_reach));
  }
  DrainOutcome outcome;
  for (; !nodes.empty(); ++outcome.rounds) {
    const std::span<const NodeId> round = nodes.first(std::clamp<size_t>(surge, 1, nodes.size()));
    nodes = nodes.subspan(round.size());
    if (surge > 0) {
      for (const NodeId node : round) AddNodeLike(rehearsal, node);
      Settle(rehearsal);
    }
    const size_t blocked_before = outcome.blocked.size();
    DrainTogether(rehearsal, round, force, outcome.blocked);
    for (const NodeId node : round) {
      const auto newly_blocked = std::span(outcome.blocked).subspan(blocked_before);
      if (std::ranges::find(newly_blocked, node, &BlockedEviction::node) != newly_blocked.end()) continue;
      const size_t blocked_elsewhere = outcome.blocked.size();
      BlockOnTerminating(rehearsal, node, out_of_reach, outcome.blocked);
      if (outcome.blocked.size() > blocked_elsewhere) continue;
      ++outcome.nodes_drained;
      if (surge > 0) Retire(rehearsal, node);
    }
    Settle(rehearsal);
  }
  return outcome;
}

}  // namespace stowage
