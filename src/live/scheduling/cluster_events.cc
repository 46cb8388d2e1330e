#include "live/scheduling/cluster_events.h"

namespace stowage {
namespace {

template <class... Kinds>
bool IsOneOf(const Object& object) {
  return (object.Is<Kinds>() || ...);
}

// Most updates of a node are heartbeats.
bool FiltersAlike(const Node& a, const Node& b) {
  return a.allocatable == b.allocatable && a.taints == b.taints && a.cordoned == b.cordoned &&
         a.meta.labels == b.meta.labels && a.meta.annotations == b.meta.annotations;
}

}  // namespace

unsigned WakersFor(const PodClass& pod, const Diagnosis& diagnosis, const Cluster& cluster) {
  unsigned wakers = Wakers::kNodeChanged;
  if (!pod.spec->claims.empty() || !pod.spec->disks.empty()) wakers |= Wakers::kStorageChanged | Wakers::kRoomFreed;
  NodeMask resolvable = cluster.nodes().all();
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.resolvable_by == ResolvableBy::kNothing) resolvable -= rejection.nodes;
  }
  if (resolvable.Any()) wakers |= Wakers::kRoomFreed;
  if (resolvable.Any() && diagnosis.PodAdditionMayResolve()) wakers |= Wakers::kPodPlaced;
  return wakers;
}

unsigned WakersOf(const Change& change, const Cluster& cluster) {
  const Object& object = change.object;
  if (const auto* node = object.As<Node>()) {
    const std::optional<NodeId> old = cluster.nodes().Find(node->meta.name);
    return old && !change.removed && FiltersAlike(cluster.nodes()[*old], *node) ? 0 : Wakers::kNodeChanged;
  }
  if (const auto* budget = object.As<PodDisruptionBudget>()) {
    // One that was spent may have stood in the way of a preemption.
    const auto* old = cluster.objects().Find<PodDisruptionBudget>(budget->meta.Key());
    return old && (change.removed || budget->disruptions_allowed > old->disruptions_allowed) ? Wakers::kRoomFreed : 0;
  }
  if (object.IsNamedAfterNode() && !object.Is<CsiNode>()) return Wakers::kNodeChanged;
  if (IsOneOf<Namespace>(object))
    return Wakers::kRoomFreed | Wakers::kPodPlaced;  // Pod affinity selects by its labels.
  return IsOneOf<PersistentVolumeClaim, PersistentVolume, StorageClass, CsiNode, CsiDriver, StorageCapacity,
                 VolumeAttachment>(object)
             ? Wakers::kStorageChanged
             : 0;
}

}  // namespace stowage
