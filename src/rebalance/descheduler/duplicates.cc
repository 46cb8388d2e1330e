#include <map>

#include "rebalance/descheduler/plugins.h"

namespace stowage {

// It sees only evictable pods, and so cannot say which protection left a group as it is.
void Deschedule(DeschedulerPlugin& plugin, const RemoveDuplicatesArgs& args) {
  struct Group {
    size_t size = 0;
    FlatMap<NodeId, std::vector<PodId>> pods_on;
    FlatSet<ClassId> classes;
    NodeMask accepting;
  };
  const Cluster& cluster = plugin.cluster();
  const Pass& pass = plugin.pass();
  const NodeTable& nodes = cluster.nodes();
  std::map<std::string, Group> groups;
  FlatMap<PodId, const Group*> group_of;
  for (const NodeId node : pass.nodes()) {
    for (const PodId id : cluster.PodsOn(node)) {
      const Pod& pod = cluster.pod(id);
      if (!args.Covers(pod) || pass.progress().WasEvicted(id) || plugin.context().evictor.Filter(id)) continue;
      Group& group = groups[RemoveDuplicatesArgs::GroupOf(pod)];
      if (group.size++ == 0) group.accepting = nodes.None();
      group.pods_on[node].push_back(id);
      if (group.classes.insert(cluster.ClassOf(id).id).second)
        group.accepting |=
            (nodes.Allowed(*pod.spec->node_constraints) - nodes.Barred(*pod.spec->tolerations)) & pass.nodes();
      group_of.emplace(id, &group);
    }
  }
  plugin.EvictRunning(args.scope, [&](PodId pod) -> std::optional<std::string> {
    const auto member = group_of.find(pod);
    if (member == group_of.end()) return std::nullopt;
    const Group& group = *member->second;
    size_t here = 0;
    for (const PodId other : group.pods_on.at(*cluster.NodeOf(pod))) here += pass.progress().WasEvicted(other) ? 0 : 1;
    return RemoveDuplicatesArgs::EvictionReason(here,
                                                RemoveDuplicatesArgs::ShareOf(group.size, group.accepting.Count()));
  });
}

}  // namespace stowage
