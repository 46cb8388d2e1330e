#include "rebalance/optimize/removal_rules.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/optimize/compact_model.h"
#include "rebalance/optimize/pools.h"

namespace stowage {
namespace {

constexpr std::string_view kControlPlaneRole = "node-role.kubernetes.io/control-plane";

bool TakesNewPods(const Node& node) {
  return !node.cordoned && std::ranges::none_of(node.taints, [](const Taint& taint) {
    return taint.key == kControlPlaneRole && taint.BarsScheduling();
  });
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
    AddHeadroomFloor(ResourceId::kCpu);
    AddHeadroomFloor(ResourceId::kMemory);
  }
  FindLocalVolumes();
  for (const PodId pod : cluster_.nominees()) {
    if (cluster_.IsPending(pod))
      held_.try_emplace(*cluster_.NominationOf(pod), cluster_.pod(pod).meta.Key() + " is nominated to it");
  }
}

void RemovalRules::AddPoolFloors() {
  std::map<std::string_view, Floor> pools;
  for (const NodeId node : cluster_.nodes().all()) {
    const std::string_view pool = PoolOf(cluster_.nodes()[node], args_.pool_label);
    const int64_t* least = FindOrNull(args_.min_nodes, pool);
    if (!least) least = FindOrNull(args_.min_nodes, "*");
    if (!least) continue;
    const auto [entry, is_new] = pools.try_emplace(pool);
    Floor& floor = entry->second;
    if (is_new) {
      floor = {IdVector<NodeId, double>(cluster_.nodes().capacity()), -static_cast<double>(*least),
               "its pool must keep " + Counted(static_cast<size_t>(*least), "node")};
    }
    floor.weights[node] = 1;
    ++floor.most;
  }
  for (auto& [pool, floor] : pools) floors_.push_back(std::move(floor));
}

// No move fills a node past the headroom. But some may be past it already, so the whole must keep it too.
void RemovalRules::AddHeadroomFloor(ResourceId resource) {
  const ResourceColumn& column = cluster_.resources()[resource];
  Floor& floor = floors_.emplace_back(
      Floor{.weights = IdVector<NodeId, double>(cluster_.nodes().capacity()),
            .reason = fmt::format("the cluster must keep {}% of its {} free", args_.headroom, column.name())});
  for (const NodeId node : cluster_.nodes().ready()) {
    double spare =
        static_cast<double>(column.Free(node)) - static_cast<double>(HeadroomOn(column, node, args_.headroom));
    if (!TakesNewPods(cluster_.nodes()[node])) spare = std::min(spare, 0.0);
    floor.most += spare;
    for (const PodId pod : cluster_.PodsOn(node)) {
      if (KeepsNodeInUse(cluster_.pod(pod)))
        spare += static_cast<double>(cluster_.ClassOf(pod).resources.Of(resource).requested);
    }
    floor.weights[node] = std::max(0.0, spare);
  }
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
