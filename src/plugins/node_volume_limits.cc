#include "plugins/node_volume_limits.h"

#include <algorithm>

#include "plugins/pod_claims.h"

namespace stowage {
namespace {

template <class T>
void SortDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

void NodeVolumeLimits::AddAttachmentsOf(const PodClass& pod, std::vector<Attachment>& attachments) const {
  const Catalog& catalog = cluster_.catalog();
  for (const Disk& disk : pod.spec->disks) attachments.push_back({disk.driver, disk.id});
  for (const Claim* claim : ClaimsOf(pod, catalog)) {
    if (const auto* volume = catalog.Find<Volume>(claim->spec.volume_name)) {
      if (volume->disk) attachments.push_back({volume->disk->driver, volume->disk->id});
    } else if (const auto* storage_class = catalog.Find<StorageClass>(claim->ClassName())) {
      attachments.push_back({storage_class->provisioner, "claim " + claim->meta.Key()});
    }
  }
}

NodeVolumeLimits::NodeVolumes NodeVolumeLimits::Survey(NodeId node) {
  const Catalog& catalog = cluster_.catalog();
  const std::string& name = cluster_.nodes().NameOf(node);
  const auto* drivers = catalog.Find<CsiNode>(name);
  if (!drivers || drivers->limits.empty()) return {};

  if (std::exchange(recorded_revision_, catalog.Revision<VolumeAttachment>()) != catalog.Revision<VolumeAttachment>()) {
    recorded_.clear();
    for (const auto& [key, each] : catalog.All<VolumeAttachment>()) recorded_[each.node_name].push_back(&each);
  }
  NodeVolumes volumes{.room = drivers->limits};
  for (const PodId pod : cluster_.PodsOn(node)) AddAttachmentsOf(cluster_.ClassOf(pod), volumes.attached);
  for (const VolumeAttachment* recorded : recorded_[name]) {
    const auto* volume = catalog.Find<Volume>(recorded->volume_name);
    if (volume && volume->disk) volumes.attached.push_back({recorded->driver, volume->disk->id});
  }
  SortDistinct(volumes.attached);
  for (CsiNode::Limit& room : volumes.room) {
    room.volumes -= static_cast<int32_t>(std::ranges::count(volumes.attached, room.driver, &Attachment::driver));
    volumes.least_room = std::min<int64_t>(volumes.least_room, room.volumes);
  }
  return volumes;
}

void NodeVolumeLimits::Narrow(const PodClass& pod, Sieve& sieve) {
  std::vector<Attachment> wanted;
  AddAttachmentsOf(pod, wanted);
  if (wanted.empty() || cluster_.catalog().All<CsiNode>().empty()) return;
  SortDistinct(wanted);
  const uint64_t stamp = cluster_.catalog().Revision<Claim, Volume, StorageClass, VolumeAttachment>();
  for (const NodeId node : sieve.nodes()) {
    const NodeVolumes& volumes = nodes_.Get(node, stamp, [&] { return Survey(node); });
    if (volumes.least_room >= std::ssize(wanted)) continue;
    for (const CsiNode::Limit& room : volumes.room) {
      const auto added = std::ranges::count_if(wanted, [&](const Attachment& each) {
        return each.driver == room.driver && !std::ranges::binary_search(volumes.attached, each);
      });
      if (added > 0 && added > room.volumes) sieve.Drop(node, {"node(s) exceed max volume count", Cure::kEviction});
    }
  }
}

}  // namespace stowage
