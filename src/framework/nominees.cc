#include "framework/nominees.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace stowage {

void PlaceRegardless(Trial& trial, const Profiles& profiles, PodId pod, NodeId node) {
  const PodClass& pod_class = trial.cluster().ClassOf(pod);
  const Profile* profile = profiles.Find(pod_class.spec->scheduler_name);
  // Most pods reserve nothing, and then the filters need not run.
  AllocationPtr allocation = profile ? profile->framework->Reserve(pod_class, node) : nullptr;
  if (allocation && !profile->framework->Fits(pod_class, node)) allocation = nullptr;
  trial.Place(pod, node, std::move(allocation));
}

Nominees::Nominees(Cluster& cluster, const Profiles& profiles, Framework& framework, PodId pod)
    : cluster_(cluster), profiles_(profiles), framework_(framework), id_(pod), pod_(cluster.ClassOf(pod)) {
  const NominatedPods& nominated = cluster.nominated();
  if (nominated.empty()) return;
  NominatedPods::HeldRoom& room = nominated.HeldAgainst(pod_.priority);
  if (room.nodes().None()) return;
  room_ = &room;
  to_place_ = cluster.fast_paths().caches ? cluster.nodes().None() : room_->nodes();
  for (const size_t position : framework.NominatedClassesThatMatter(pod_)) {
    const auto& [rival, nodes] = nominated.classes()[position];
    if (rival->priority < pod_.priority) continue;
    for (const NodeId node : nodes) to_place_.Add(node);
  }
  if (const std::optional<NodeId> own = cluster.NominationOf(pod))
    to_place_.Add(*own);  // The sum has its requests too.
  to_sum_ = room_->nodes() - to_place_;
}

void Nominees::PlaceOn(Trial& trial, NodeId node) const {
  const std::span<const NominatedPods::Nominee> waiting = cluster_.nominated().On(node);
  for (const auto& [nominee, rival] : std::vector(waiting.begin(), waiting.end())) {
    if (nominee != id_ && rival->priority >= pod_.priority) PlaceRegardless(trial, profiles_, nominee, node);
  }
}

void Nominees::Filter(NodeMask& nodes) {
  if (!room_) return;
  if (to_sum_.Intersects(nodes)) {
    for (const PodResources::Amount& request : framework_.CountedResources(pod_)) {
      room_->RemoveShort(request, cluster_.resources()[request.resource], to_sum_, nodes);
    }
  }
  for (const NodeId node : to_place_) {
    if (!nodes.Has(node)) continue;
    Trial trial(cluster_);
    PlaceOn(trial, node);
    if (!framework_.Fits(pod_, node)) nodes.Remove(node);
  }
}

void Nominees::Filter(Diagnosis& diagnosis) {
  if (!room_) return;
  NodeMask blocked = diagnosis.feasible;
  Filter(diagnosis.feasible);
  blocked -= diagnosis.feasible;
  if (blocked.None()) return;

  std::vector<Rejection> found;
  for (const NodeId node : (blocked & to_place_)) {
    Trial trial(cluster_);
    PlaceOn(trial, node);
    for (const Rejection& each : framework_.Diagnose(pod_, cluster_.nodes().Only(node)).rejections) {
      NodeMask rejected = each.nodes;
      FeasibleNodes(rejected, each.plugin, found).RejectAll({each.reason, each.resolvable_by});
    }
  }
  blocked &= to_sum_;
  for (const EnabledPlugin<FilterPlugin>& enabled : framework_.plugins().filters) {
    NodeMask judged = blocked;
    FeasibleNodes feasible(judged, enabled.name, found);
    for (const PodResources::Amount& request : enabled.plugin->CountedResources(pod_)) {
      const ResourceColumn& column = cluster_.resources()[request.resource];
      NodeMask roomy = blocked;
      room_->RemoveShort(request, column, blocked, roomy);
      feasible.RestrictWithExtraReason(roomy, {column.shortage(), ResolvableBy::kFreeResources});
    }
    // A diagnosis lists its rejections in the profile's order.
    std::ranges::copy_if(found, std::back_inserter(diagnosis.rejections),
                         [&](const Rejection& each) { return each.plugin == enabled.name; });
  }
}

}  // namespace stowage
