#include "controllers/pod_identity.h"

#include <algorithm>

#include "base/flat_map.h"
#include "base/text.h"

namespace stowage {

void AddDaemonTolerations(Pod& daemon) {
  PodSpec spec = *daemon.spec;
  Tolerations tolerations = *spec.tolerations;
  for (const char* trouble : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    Toleration added{
        .key = fmt::format("node.kubernetes.io/{}", trouble), .any_value = true, .effect = TaintEffect::kNoSchedule};
    if (!Contains(tolerations, added)) tolerations.push_back(std::move(added));
  }
  spec.tolerations = std::move(tolerations);
  daemon.spec = std::move(spec);
}

bool WantsDaemon(const Node& node, const PodSpec& spec) {
  const auto bars = [&](const Taint& taint) { return taint.BarsScheduling() && !Tolerates(*spec.tolerations, taint); };
  return spec.node_constraints->Allows(node.meta) && std::ranges::none_of(node.taints, bars) &&
         (spec.pinned_node.empty() || spec.pinned_node == node.meta.name);
}

std::vector<const Node*> UnservedNodes(const std::vector<Node>& nodes, std::span<const Pod* const> daemons,
                                       const PodSpec& spec) {
  FlatSet<std::string_view> served;
  for (const Pod* daemon : daemons) served.insert(daemon->HomeNode());
  std::vector<const Node*> unserved;
  for (const Node& node : nodes) {
    if (!served.contains(node.meta.name) && WantsDaemon(node, spec)) unserved.push_back(&node);
  }
  return unserved;
}

void TieToNode(Pod& daemon, const std::string& node) {
  PodSpec spec = *daemon.spec;
  NodeConstraints rules = *spec.node_constraints;
  rules.required = {{.names = {{.key = "metadata.name", .values = {node}}}}};
  spec.node_constraints = std::move(rules);
  daemon.spec = std::move(spec);
}

void AddStatefulLabels(Pod& pod) {
  const std::string& name = pod.meta.name;
  pod.meta.labels = pod.meta.labels.With("statefulset.kubernetes.io/pod-name", name)
                        .With("apps.kubernetes.io/pod-index", name.substr(name.rfind('-') + 1));
}

}  // namespace stowage
