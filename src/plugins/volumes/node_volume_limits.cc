#include "plugins/volumes/node_volume_limits.h"

#include <algorithm>

#include "plugins/volumes/attached_volumes.h"

namespace stowage {

PluginInputs NodeVolumeLimits::Inputs() {
  return {.watches = {{&BuiltInKind("PersistentVolumeClaim")},
                      {&BuiltInKind("PersistentVolume")},
                      {&BuiltInKind("StorageClass")},
                      {&BuiltInKind("CSINode")},
                      {.kind = &BuiltInKind("VolumeAttachment"), .optional = true}}};
}

void NodeVolumeLimits::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (!pod.spec->HasVolumes() || cluster_.objects().All<CsiNode>().empty()) return;
  auto& attached = cluster_.index<AttachedVolumes>();
  const std::vector<AttachedVolumes::Attachment> wanted = attached.NeededBy(pod);
  if (wanted.empty()) return;
  for (const NodeId node : (feasible.nodes() & attached.NearLimit(wanted.size()))) {
    const AttachedVolumes::OnNode& volumes = attached.On(node);
    if (volumes.least_room >= std::ssize(wanted)) continue;
    for (const CsiNode::Limit& room : volumes.room) {
      const auto added = std::ranges::count_if(wanted, [&](const AttachedVolumes::Attachment& each) {
        return each.driver == room.driver && !std::ranges::binary_search(volumes.attached, each);
      });
      if (added > 0 && added > room.volumes)
        feasible.Reject(node, {"node(s) exceed max volume count", ResolvableBy::kPodRemoval});
    }
  }
}

}  // namespace stowage
