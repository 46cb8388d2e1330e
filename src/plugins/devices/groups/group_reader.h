#pragma once

#include <memory>
#include <vector>

#include "base/warning_set.h"
#include "cluster/caches.h"
#include "plugins/devices/groups/group_allocator.h"

namespace stowage {

struct NodeGroups {
  // Null where the node has no annotation, or a malformed one.
  std::shared_ptr<const GroupLayout> layout;
  bool malformed = false;
  std::vector<int64_t> used;  // By leaf.
  uint64_t state = 0;         // Equal for nodes that differ only in their ids, use included.
};

// Reads the annotations of nodes and pods, each once, and works out from a node's pods what is in use.
class GroupReader {
 public:
  using Allocator = Result<std::shared_ptr<GroupAllocator>>;

  GroupReader(const Cluster& cluster, WarningSet& warnings)
      : cluster_(cluster), warnings_(warnings), layouts_(cluster), allocators_(cluster), nodes_(cluster) {}

  Allocator AllocatorFor(const PodClass& pod) { return AllocatorFor(pod, pod.annotations.Find(kDeviceInfoAnnotation)); }
  // Valid until the next call.
  const NodeGroups& GroupsOn(NodeId node);

 private:
  Allocator AllocatorFor(const PodClass& pod, const std::string* annotation);
  std::shared_ptr<const GroupLayout> LayoutOf(const ObjectMeta& node, std::string_view annotation);
  void ChargePods(NodeId node, NodeGroups& groups);

  const Cluster& cluster_;
  WarningSet& warnings_;
  KeyedCache<Labels, Result<std::shared_ptr<const GroupLayout>>> layouts_;  // By the node's annotations.
  KeyedCache<std::pair<uint64_t, uint64_t>, Allocator> allocators_;         // By class and annotation.
  PerNodeCache<NodeGroups> nodes_;
};

}  // namespace stowage
