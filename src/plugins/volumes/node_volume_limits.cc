#include "plugins/volumes/node_volume_limits.h"

#include <algorithm>

#include "plugins/volumes/pod_claims.h"

namespace stowage {
namespace {

template <class T>
void SortDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

PluginInputs NodeVolumeLimits::Inputs() {
  return {.watches = {{&BuiltInKind("PersistentVolumeClaim")},
                      {&BuiltInKind("PersistentVolume")},
                      {&BuiltInKind("StorageClass")},
                      {&BuiltInKind("CSINode")},
                      {.kind = &BuiltInKind("VolumeAttachment"), .optional = true}}};
}

void NodeVolumeLimits::AddAttachmentsOf(const PodClass& pod, std::vector<Attachment>& attachments) const {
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

NodeVolumeLimits::NodeVolumes NodeVolumeLimits::Read(NodeId node) {
  const ObjectStore& objects = cluster_.objects();
  const std::string& name = cluster_.nodes().NameOf(node);
  const auto* drivers = objects.Find<CsiNode>(name);
  if (!drivers || drivers->limits.empty()) return {};

  if (std::exchange(recorded_revision_, objects.Revision<VolumeAttachment>()) != objects.Revision<VolumeAttachment>()) {
    recorded_.clear();
    for (const auto& [key, each] : objects.All<VolumeAttachment>()) recorded_[each.node_name].push_back(&each);
  }
  NodeVolumes volumes{.room = drivers->limits};
  for (const PodId pod : cluster_.PodsOn(node)) AddAttachmentsOf(cluster_.ClassOf(pod), volumes.attached);
  for (const VolumeAttachment* recorded : recorded_[name]) {
    const auto* volume = objects.Find<PersistentVolume>(recorded->volume_name);
    if (volume && volume->disk) volumes.attached.push_back({recorded->driver, volume->disk->id});
  }
  SortDistinct(volumes.attached);
  for (CsiNode::Limit& room : volumes.room) {
    room.volumes -= static_cast<int32_t>(std::ranges::count(volumes.attached, room.driver, &Attachment::driver));
    volumes.least_room = std::min<int64_t>(volumes.least_room, room.volumes);
  }
  return volumes;
}

void NodeVolumeLimits::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  std::vector<Attachment> wanted;
  AddAttachmentsOf(pod, wanted);
  if (wanted.empty() || cluster_.objects().All<CsiNode>().empty()) return;
  SortDistinct(wanted);
  const uint64_t generation =
      cluster_.objects().Revision<PersistentVolumeClaim, PersistentVolume, StorageClass, VolumeAttachment>();
  for (const NodeId node : feasible.nodes()) {
    const NodeVolumes& volumes = nodes_.Get(node, generation, [&] { return Read(node); });
    if (volumes.least_room >= std::ssize(wanted)) continue;
    for (const CsiNode::Limit& room : volumes.room) {
      const auto added = std::ranges::count_if(wanted, [&](const Attachment& each) {
        return each.driver == room.driver && !std::ranges::binary_search(volumes.attached, each);
      });
      if (added > 0 && added > room.volumes)
        feasible.Reject(node, {"node(s) exceed max volume count", ResolvableBy::kPodRemoval});
    }
  }
}

}  // namespace stowage
