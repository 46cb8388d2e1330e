#include "rebalance/optimize/removal_rules.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "rebalance/optimize/compact_model.h"
#include "rebalance/optimize/pools.h"

namespace stowage {
namespace {

constexpr std::string_view kControlPlaneRole = "node-role.kubernetes.io/control-plane";

// An autoscaler puts these on a node that it is about to delete.
bool MarksRemoval(const Taint& taint) {
  return taint.key == "ToBeDeletedByClusterAutoscaler" || taint.key == "karpenter.sh/disrupted";
}

bool IsPassingTaint(const Taint& taint) { return taint.ReportsCondition() || MarksRemoval(taint); }

bool IsInService(const Node& node) {
  return node.ready && !node.cordoned && !node.meta.terminating &&
         std::ranges::none_of(node.taints,
                              [](const Taint& each) { return each.BarsScheduling() && IsPassingTaint(each); });
}

bool TakesNewPods(const Node& node) {
  return IsInService(node) && std::ranges::none_of(node.taints, [](const Taint& taint) {
           return taint.key == kControlPlaneRole && taint.BarsScheduling();
         });
}

// Those that set it aside for some pods, in order.
std::vector<Taint> LastingTaintsOf(const Node& node) {
  std::vector<Taint> taints = node.taints;
  std::erase_if(taints, [](const Taint& each) { return !each.BarsScheduling() || IsPassingTaint(each); });
  std::sort(taints.begin(), taints.end());
  return taints;
}

// Whatever runs on them now. They all have these `taints`.
bool MayUseOneOf(const Cluster& cluster, const PodClass& pod, const NodeMask& nodes, std::span<const Taint> taints) {
  if (!std::ranges::all_of(taints, [&](const Taint& each) { return Tolerates(*pod.spec->tolerations, each); }))
    return false;
  for (const NodeId node : nodes) {
    const auto is_offered = [&](const PodResources::Amount& amount) {
      return amount.resource <= ResourceId::kEphemeralStorage ||
             amount.requested <= cluster.resources()[amount.resource].Allocatable(node);
    };
    if (std::ranges::all_of(pod.resources.amounts, is_offered) &&
        pod.spec->node_constraints->Allows(cluster.nodes()[node].meta))
      return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> WhyNotToRemove(const Node& node) {
  for (const std::string_view key : {kScaleDownDisabledAnnotation, kDoNotDisruptAnnotation}) {
    if (node.meta.annotations.Value(key) == "true") return fmt::format("it has the annotation {}", key);
  }
  return std::nullopt;
}

RemovalRules::RemovalRules(const Pass& pass, const ShrinkArgs& args)
    : pass_(pass), cluster_(pass.cluster()), args_(args) {
  AddPoolFloors();
  if (args.headroom > 0) {
    AddHeadroomFloors(ResourceId::kCpu);
    AddHeadroomFloors(ResourceId::kMemory);
  }
  FindLocalVolumes();
  for (const PodId pod : cluster_.nominees()) {
    if (cluster_.IsPending(pod))
      held_.try_emplace(*cluster_.NominationOf(pod), cluster_.pod(pod).meta.Key() + " is nominated to it");
  }
}

// A node that takes no pods makes up for none that does, but it is still one of its pool's nodes.
void RemovalRules::AddPoolFloors() {
  std::map<std::string_view, std::vector<NodeId>> pools;
  for (const NodeId node : cluster_.nodes().all())
    pools[PoolOf(cluster_.nodes()[node], args_.pool_label)].push_back(node);
  for (auto& [pool, nodes] : pools) {
    const int64_t* least = FindOrNull(args_.min_nodes, pool);
    if (!least) least = FindOrNull(args_.min_nodes, "*");
    if (!least) continue;
    const std::string reason = "its pool must keep " + Counted(static_cast<size_t>(*least), "node");
    AddCountFloor(nodes, *least, reason);
    if (std::erase_if(nodes, [&](NodeId node) { return !IsInService(cluster_.nodes()[node]); }) > 0)
      AddCountFloor(nodes, *least, reason + " Ready and uncordoned");
  }
}

void RemovalRules::AddCountFloor(std::span<const NodeId> nodes, int64_t least, std::string reason) {
  Floor& floor = floors_.emplace_back(Floor{IdVector<NodeId, double>(cluster_.nodes().capacity()),
                                            static_cast<double>(std::ssize(nodes) - least), std::move(reason)});
  for (const NodeId node : nodes) floor.weights[node] = 1;
}

// No move fills a node past the headroom. But some may be past it already, so others must make up for those. Room
// behind other taints cannot.
void RemovalRules::AddHeadroomFloors(ResourceId resource) {
  const std::string share = fmt::format("must keep {}% of", args_.headroom);
  const std::string& name = cluster_.resources()[resource].name();
  floors_.push_back(HeadroomFloor(resource, cluster_.nodes().ready()));
  floors_.back().reason = fmt::format("the cluster {} its {} free", share, name);

  std::map<std::vector<Taint>, NodeMask> by_taints;
  for (const NodeId node : cluster_.nodes().ready())
    by_taints.try_emplace(LastingTaintsOf(cluster_.nodes()[node]), cluster_.nodes().None()).first->second.Add(node);
  if (by_taints.size() < 2) return;
  for (const auto& [taints, nodes] : by_taints) {
    NodeMask roomy = cluster_.nodes().None();
    bool has_overfull = false;
    for (const NodeId node : nodes) {
      roomy.Set(node, SpareOn(resource, node) > 0);
      has_overfull = has_overfull || SpareOn(resource, node) < 0;
    }
    if (!has_overfull) continue;
    Floor& floor = floors_.emplace_back(HeadroomFloor(resource, nodes));
    const std::string which = taints.empty() ? "untainted nodes" : "nodes with the taint " + taints[0].ToString();
    floor.reason = fmt::format("the {} {} their {} free", which, share, name);
    // The pods of other nodes take this room too, if they may come here.
    FlatMap<uint64_t, bool> may_come;  // By spec.
    for (const NodeId node : cluster_.nodes().ready() - nodes) {
      for (const PodId id : cluster_.PodsOn(node)) {
        const PodClass& pod = cluster_.ClassOf(id);
        const auto [entry, is_new] = may_come.try_emplace(pod.spec.hash());
        if (is_new) entry->second = MayUseOneOf(cluster_, pod, roomy, taints);
        if (entry->second && KeepsNodeInUse(cluster_.pod(id)))
          floor.weights[node] += static_cast<double>(pod.resources.Of(resource).requested);
      }
    }
  }
}

// What is free beyond the headroom. Less than nothing on a node that is past it.
double RemovalRules::SpareOn(ResourceId resource, NodeId node) const {
  const ResourceColumn& column = cluster_.resources()[resource];
  const double spare =
      static_cast<double>(column.Free(node)) - static_cast<double>(HeadroomOn(column, node, args_.headroom));
  return TakesNewPods(cluster_.nodes()[node]) ? spare : std::min(spare, 0.0);
}

RemovalRules::Floor RemovalRules::HeadroomFloor(ResourceId resource, const NodeMask& nodes) const {
  Floor floor{.weights = IdVector<NodeId, double>(cluster_.nodes().capacity())};
  for (const NodeId node : nodes) {
    double spare = SpareOn(resource, node);
    floor.most += spare;
    for (const PodId pod : cluster_.PodsOn(node)) {
      if (KeepsNodeInUse(cluster_.pod(pod)))
        spare += static_cast<double>(cluster_.ClassOf(pod).resources.Of(resource).requested);
    }
    floor.weights[node] = std::max(0.0, spare);
  }
  return floor;
}

// Its data would go with the node, even if no pod uses it just now.
void RemovalRules::FindLocalVolumes() {
  FlatMap<std::string, NodeMask> reach;  // Most volumes have one of a few zones' affinities.
  for (const auto& [name, volume] : cluster_.objects().All<PersistentVolume>()) {
    const auto* claim = cluster_.objects().Find<PersistentVolumeClaim>(volume.claim_key);
    if (!volume.node_affinity || !claim || claim->meta.HasOwnerOfKind("Pod")) continue;
    std::string terms;
    for (const NodeSelectorTerm& term : *volume.node_affinity) terms += term.ToString() + ";";
    const auto [entry, is_new] = reach.try_emplace(std::move(terms));
    if (is_new) entry->second = cluster_.nodes().Matching(*volume.node_affinity);
    if (entry->second.Count() == 1)
      held_.try_emplace(*entry->second.begin(), "no other node reaches the volume of the claim " + volume.claim_key);
  }
}

std::optional<std::string> RemovalRules::WhyHeld(NodeId id) const {
  const Node& node = cluster_.nodes()[id];
  if (!args_.nodes.Matches(node.meta.labels)) return "the selector leaves it out";
  if (!pass_.policy().nodes.Matches(node.meta.labels)) return "it is outside the policy's nodeSelector";
  if (node.meta.labels.Has(kControlPlaneRole)) return "it is part of the control plane";
  if (std::optional<std::string> why = WhyNotToRemove(node)) return why;
  if (const std::string* why = FindOrNull(held_, id)) return *why;
  if (pass_.progress().filled_earlier().Has(id)) return "pods were moved to it a short while ago";
  return WhyTooMany(cluster_.nodes().None(), id);
}

std::optional<std::string> RemovalRules::WhyTooMany(const NodeMask& freed, NodeId node) const {
  for (const Floor& floor : floors_) {
    double total = floor.weights[node];
    if (total == 0) continue;
    for (const NodeId other : freed) total += floor.weights[other];
    if (total > floor.most) return floor.reason;
  }
  return std::nullopt;
}

std::vector<search::Limit> RemovalRules::LimitsFor(std::span<const NodeId> nodes) const {
  std::vector<search::Limit> limits;
  for (const Floor& floor : floors_) {
    search::Limit& limit = limits.emplace_back(search::Limit{.most = floor.most});
    for (const NodeId node : nodes) limit.weights.push_back(floor.weights[node]);
  }
  return limits;
}

}  // namespace stowage
