#include "plugins/volumes/node_volume_limits.h"

#include <algorithm>

#include "base/text.h"
#include "plugins/volumes/attached_volumes.h"

namespace stowage {

PluginInputs NodeVolumeLimits::Inputs() {
  return {.watches = {{&BuiltInKind("PersistentVolumeClaim")},
                      {&BuiltInKind("PersistentVolume")},
                      {&BuiltInKind("StorageClass")},
                      {&BuiltInKind("CSINode")},
                      {&BuiltInKind("CSIDriver")},
                      {.kind = &BuiltInKind("VolumeAttachment"), .optional = true}}};
}

void NodeVolumeLimits::RequireDriver(const std::string& name, FeasibleNodes& feasible) {
  const ObjectStore& objects = cluster_.objects();
  const NodeTable& nodes = cluster_.nodes();
  const auto* driver = objects.Find<CsiDriver>(name);
  if (!driver || (!driver->prevents_scheduling_if_missing && cluster_.features().drivers_opt_in_to_being_required))
    return;
  const NodeMask& without = without_driver_.Get(name, MixHash(objects.Revision<CsiNode>(), nodes.epoch()), [&] {
    NodeMask found = nodes.None();
    for (const NodeId node : nodes.all()) {
      const auto* installed = objects.Find<CsiNode>(nodes.NameOf(node));
      found.Set(node, !installed || !Contains(installed->drivers, name));
    }
    return found;
  });
  feasible.Reject(without, {name + " CSI driver is not installed on the node"});
}

void NodeVolumeLimits::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (!pod.spec->HasVolumes()) return;
  const Features& features = cluster_.features();
  const bool has_no_limits = features.volume_limits_only_in_csi_nodes && cluster_.objects().All<CsiNode>().empty();
  if (has_no_limits && !features.volume_limit_scaling) return;
  auto& attached = cluster_.index<AttachedVolumes>();
  const std::vector<AttachedVolumes::Attachment> wanted = attached.NeededBy(pod);
  if (wanted.empty()) return;
  if (features.volume_limit_scaling) {
    for (const AttachedVolumes::Attachment& each : wanted) RequireDriver(each.driver, feasible);
  }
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
