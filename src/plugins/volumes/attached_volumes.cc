#include "plugins/volumes/attached_volumes.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"

namespace stowage {
namespace {

// A node with room for this many is not near its limit.
constexpr size_t kAmpleRoom = 4;

template <class T>
void SortDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

AttachedVolumes::AttachedVolumes(const Cluster& cluster) : cluster_(cluster), nodes_(cluster), cursor_(cluster) {
  for (const auto& [name, attachment] : cluster.objects().All<VolumeAttachment>()) SetListed(attachment, true);
}

void AttachedVolumes::AddNeededBy(const PodClass& pod, std::vector<Attachment>& attachments) const {
  const ObjectStore& objects = cluster_.objects();
  for (const Disk& disk : pod.spec->disks) attachments.push_back({disk.driver, disk.id});
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, objects)) {
    if (const auto* volume = objects.Find<PersistentVolume>(claim->spec.volume_name)) {
      if (volume->disk) attachments.push_back({volume->disk->driver, volume->disk->id});
    } else if (const auto* storage_class = objects.Find<StorageClass>(claim->ClassName())) {
      attachments.push_back({storage_class->provisioner, "claim " + claim->meta.Key()});
    }
  }
}

std::vector<AttachedVolumes::Attachment> AttachedVolumes::NeededBy(const PodClass& pod) const {
  std::vector<Attachment> needed;
  AddNeededBy(pod, needed);
  SortDistinct(needed);
  return needed;
}

std::vector<CsiNode::Limit> AttachedVolumes::LimitsOf(NodeId node) const {
  constexpr std::string_view kPrefix = "attachable-volumes-csi-";
  const auto* drivers = cluster_.objects().Find<CsiNode>(cluster_.nodes().NameOf(node));
  std::vector<CsiNode::Limit> limits = drivers ? drivers->limits : std::vector<CsiNode::Limit>();
  if (cluster_.features().volume_limits_only_in_csi_nodes) return limits;
  for (const ResourceList::Entry& entry : cluster_.nodes()[node].allocatable) {
    if (!entry.name.starts_with(kPrefix)) continue;
    std::string driver = entry.name.substr(kPrefix.size());
    if (std::ranges::count(limits, driver, &CsiNode::Limit::driver) == 0)
      limits.push_back({std::move(driver), static_cast<int32_t>(std::min<int64_t>(entry.Amount(), INT32_MAX))});
  }
  return limits;
}

AttachedVolumes::OnNode AttachedVolumes::Read(NodeId node) const {
  const ObjectStore& objects = cluster_.objects();
  const std::string& name = cluster_.nodes().NameOf(node);
  OnNode volumes{.room = LimitsOf(node)};
  if (volumes.room.empty()) return volumes;

  for (const PodId pod : cluster_.PodsOn(node)) AddNeededBy(cluster_.ClassOf(pod), volumes.attached);
  if (const auto* recorded = FindOrNull(by_node_, name); recorded && cluster_.features().counts_volume_attachments) {
    for (const VolumeAttachment* each : *recorded) {
      const auto* volume = objects.Find<PersistentVolume>(each->volume_name);
      if (volume && volume->disk) volumes.attached.push_back({each->driver, volume->disk->id});
    }
  }
  SortDistinct(volumes.attached);
  for (CsiNode::Limit& room : volumes.room) {
    room.volumes -= static_cast<int32_t>(std::ranges::count(volumes.attached, room.driver, &Attachment::driver));
    volumes.least_room = std::min<int64_t>(volumes.least_room, room.volumes);
  }
  return volumes;
}

bool AttachedVolumes::IsNearLimit(NodeId node) const {
  const std::string& name = cluster_.nodes().NameOf(node);
  const std::vector<CsiNode::Limit> limits = LimitsOf(node);
  if (limits.empty()) return false;
  const auto* recorded = FindOrNull(by_node_, name);
  size_t most = recorded ? recorded->size() : 0;
  for (const PodId pod : cluster_.PodsOn(node)) most += cluster_.ClassOf(pod).volumes;
  return std::ranges::any_of(
      limits, [&](const CsiNode::Limit& limit) { return std::cmp_less(limit.volumes, most + kAmpleRoom); });
}

const NodeMask& AttachedVolumes::NearLimit(size_t wanted) {
  if (wanted > kAmpleRoom || !cluster_.fast_paths().caches) return cluster_.nodes().all();
  near_limit_.Grow(cluster_.nodes().capacity());
  cursor_.CatchUp([&](NodeId node) { near_limit_.Set(node, IsNearLimit(node)); });
  return near_limit_;
}

void AttachedVolumes::Invalidate(std::optional<NodeId> node) {
  if (node && Index(*node) < generations_.size()) ++generations_[*node];
}

void AttachedVolumes::InvalidateUsersOf(std::string_view claim_key) {
  for (const NodeId node : cluster_.index<ClaimUsers>().NodesOf(claim_key)) Invalidate(node);
}

void AttachedVolumes::SetListed(const VolumeAttachment& attachment, bool is_listed) {
  SetListedUnder(by_node_, attachment.node_name, &attachment, is_listed);
  SetListedUnder(by_volume_, attachment.volume_name, &attachment, is_listed);
  const std::optional<NodeId> node = cluster_.nodes().Find(attachment.node_name);
  Invalidate(node);
  if (node && Index(*node) < near_limit_.capacity()) near_limit_.Set(*node, IsNearLimit(*node));
}

void AttachedVolumes::OnVolumeChange(const PersistentVolume& volume) {
  // Until a volume has its claimRef, nothing says which claim names it. Only static volumes are ever so.
  if (volume.claim_key.empty()) ++generation_;
  InvalidateUsersOf(volume.claim_key);
  if (const auto* recorded = FindOrNull(by_volume_, volume.meta.name)) {
    for (const VolumeAttachment* each : *recorded) Invalidate(cluster_.nodes().Find(each->node_name));
  }
}

void AttachedVolumes::OnObjectChange(const Object* before, const Object* after) {
  const Object& object = after ? *after : *before;
  if (object.Is<StorageClass>()) ++generation_;
  if (object.Is<PersistentVolumeClaim>()) InvalidateUsersOf(object.meta().Key());
  ForBeforeAndAfter<VolumeAttachment>(
      before, after, [&](const VolumeAttachment& each, bool is_stored) { SetListed(each, is_stored); });
  if (!object.Is<PersistentVolume>() ||
      (before && after && before->As<PersistentVolume>()->disk == after->As<PersistentVolume>()->disk))
    return;
  ForBeforeAndAfter<PersistentVolume>(before, after,
                                      [&](const PersistentVolume& each, bool /*is_stored*/) { OnVolumeChange(each); });
}

}  // namespace stowage
