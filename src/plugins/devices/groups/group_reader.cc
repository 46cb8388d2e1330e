#include "plugins/devices/groups/group_reader.h"

#include <algorithm>
#include <map>

#include "plugins/devices/gpus/gpu_request.h"

namespace stowage {

GroupReader::Allocator GroupReader::AllocatorFor(const PodClass& pod, const std::string* annotation) {
  return allocators_.Get({pod.serial, annotation ? HashText(*annotation) : 0}, 0, [&] {
    return GroupRequest::Of(annotation, *pod.spec).map([](GroupRequest request) {
      return std::make_shared<GroupAllocator>(std::move(request));
    });
  });
}

std::shared_ptr<const GroupLayout> GroupReader::LayoutOf(const ObjectMeta& node, std::string_view annotation) {
  const auto& layout = layouts_.Get(node.annotations, 0, [&] {
    return ReadNodeDeviceInfo(annotation).map([](const NodeDeviceInfo& info) {
      return std::make_shared<const GroupLayout>(info);
    });
  });
  if (!layout) {
    warnings_.Add(fmt::format("Node {}: {}; its devices are set aside", node.name, layout.error().message));
    return nullptr;
  }
  for (const std::string& resource : (*layout)->unscored) {
    warnings_.Add(fmt::format("Node {}: {}: {} is set aside until its scorer type is 0, 1 (leftover) or 2 (enum)",
                              node.name, kDeviceInfoAnnotation, resource));
  }
  return *layout;
}

void GroupReader::ChargePods(NodeId node, NodeGroups& groups) {
  // Pods that another scheduler placed take the devices that this one would have given them, in order of name.
  std::multimap<std::string, std::shared_ptr<GroupAllocator>> unrecorded;
  for (const PodId pod : cluster_.PodsOn(node)) {
    const PodClass& pod_class = cluster_.ClassOf(pod);
    const std::string* annotation = cluster_.AnnotationOf(pod, kDeviceInfoAnnotation);
    if (!annotation && !GpuRequestOf(pod_class.resources, cluster_.resources())) continue;
    const ObjectMeta& meta = cluster_.pod(pod).meta;
    Allocator allocator = AllocatorFor(pod_class, annotation);
    if (!allocator) {
      warnings_.Add(
          fmt::format("Pod {}: {}; its GPUs are counted from its requests", meta.Key(), allocator.error().message));
      allocator = AllocatorFor(pod_class, nullptr);
    }
    const GroupRequest& request = (*allocator)->request();
    if (!request.is_allocated) {
      unrecorded.emplace(meta.Key(), *allocator);
      continue;
    }
    for (const std::string& resource : ChargeAllocated(request, *groups.layout, groups.used)) {
      warnings_.Add(fmt::format("Pod {}: {}: its node has no {}", meta.Key(), kDeviceInfoAnnotation, resource));
    }
  }
  for (const auto& [name, allocator] : unrecorded) {
    std::ranges::transform(allocator->Allocate(*groups.layout, groups.used).use, groups.used.begin(),
                           &DeviceUse::on_node);
  }
}

const NodeGroups& GroupReader::GroupsOn(NodeId node) {
  return nodes_.Get(node, 0, [&] {
    const ObjectMeta& meta = cluster_.nodes()[node].meta;
    const std::string* annotation = meta.annotations.Find(kDeviceInfoAnnotation);
    NodeGroups groups{.layout = annotation ? LayoutOf(meta, *annotation) : nullptr};
    groups.malformed = annotation && !groups.layout;
    if (!groups.layout) return groups;
    groups.used = groups.layout->used_by_others;
    ChargePods(node, groups);
    groups.state = groups.layout->shape;
    for (const int64_t amount : groups.used) groups.state = MixHash(groups.state, amount);
    return groups;
  });
}

}  // namespace stowage
