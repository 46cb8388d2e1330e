#include "controllers/daemons.h"

#include <map>

#include "controllers/admission.h"
#include "controllers/pod_identity.h"
#include "controllers/replacement.h"

namespace stowage {

std::optional<Pod> DaemonModel::PodFor(const Node& node) const {
  if (!WantsDaemon(node, *rules)) return std::nullopt;
  Pod daemon = pod;
  daemon.meta.name += "-" + node.meta.name;
  if (daemon.node_name.empty()) {
    TieToNode(daemon, node.meta.name);
  } else {
    daemon.node_name = node.meta.name;
  }
  return daemon;
}

Result<std::vector<DaemonModel>> DaemonsLike(const std::string& model, const Snapshot& snapshot, const Schema& schema) {
  std::map<std::string, DaemonModel> by_owner;
  const Admission admission(snapshot);
  for (const auto& [key, workload] : snapshot.objects.All<Workload>()) {
    if (workload.kind != "DaemonSet" || workload.pod_template.spec->containers.empty()) continue;
    Pod pod = workload.pod_template;
    pod.meta.name = workload.meta.name;
    pod.meta.owners = {{.kind = workload.kind, .name = workload.meta.name, .controller = true}};
    pod.node_name = model;  // Admission takes a bound pod as it is, even if the dump lacks its class.
    STOWAGE_TRY(admission.Admit(pod));
    AddDaemonTolerations(pod);
    by_owner["DaemonSet " + workload.meta.Key()] = {pod, pod.spec};
  }
  for (const Pod& pod : snapshot.pods) {
    if (pod.HomeNode() != model || !pod.BelongsToNode() || pod.IsFinished()) continue;
    const OwnerReference* owner = pod.meta.Controller();
    const bool is_owned = owner && owner->kind == "DaemonSet";
    // The pod's own node affinity names its node, so without a template only its nodeSelector is known.
    const PodSpec selector_only{.node_constraints = NodeConstraints{.selector = pod.spec->node_constraints->selector},
                                .tolerations = Tolerations{{.any_value = true}}};
    const auto [entry, is_new] =
        by_owner.try_emplace(is_owned ? "DaemonSet " + ObjectKey(pod.meta.ns, owner->name) : pod.meta.Key(),
                             DaemonModel{.rules = selector_only});
    if (!is_new && pod.node_name.empty()) continue;
    entry->second.pod = ReplacementFor(pod, schema);
    entry->second.pod.node_name = pod.node_name;
  }
  std::vector<DaemonModel> daemons;
  daemons.reserve(by_owner.size());
  for (auto& [owner, daemon] : by_owner) daemons.push_back(std::move(daemon));
  return daemons;
}

}  // namespace stowage
