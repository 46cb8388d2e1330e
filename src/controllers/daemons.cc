#include "controllers/daemons.h"

#include <algorithm>
#include <map>

#include "controllers/admission.h"
#include "controllers/pod_identity.h"
#include "controllers/replacement.h"

namespace stowage {
namespace {

using DaemonsByOwner = std::map<std::string, DaemonModel>;

std::string OwnerOfDaemon(const Pod& pod) {
  const OwnerReference* owner = pod.meta.Controller();
  return owner && owner->kind == "DaemonSet" ? "DaemonSet " + ObjectKey(pod.meta.ns, owner->name) : pod.meta.Key();
}

// One for each DaemonSet, and for each other daemon among the pods that `is_sample` accepts.
template <class IsSample>
Result<DaemonsByOwner> FindDaemons(const Snapshot& snapshot, const Schema& schema, IsSample is_sample) {
  DaemonsByOwner by_owner;
  const Admission admission(snapshot);
  for (const auto& [key, workload] : snapshot.objects.All<Workload>()) {
    if (workload.kind != "DaemonSet" || !workload.HasTemplate()) continue;
    Pod pod = workload.pod_template;
    pod.meta.name = workload.meta.name;
    pod.meta.owners = {{.kind = workload.kind, .name = workload.meta.name, .controller = true}};
    pod.node_name = "any";  // Admission takes a bound pod as it is, even if the dump lacks its class.
    STOWAGE_TRY(admission.Admit(pod));
    AddDaemonTolerations(pod);
    by_owner[workload.Title()] = {pod, pod.spec};
  }
  const ReplacementModel replacements(snapshot.objects, schema);
  FlatSet<std::string> sampled;
  for (const Pod& pod : snapshot.pods) {
    if (!is_sample(pod) || !pod.BelongsToNode() || pod.IsFinished()) continue;
    // The pod's own node affinity names its node, so without a template only its nodeSelector is known.
    const PodSpec selector_only{.node_constraints = NodeConstraints{.selector = pod.spec->node_constraints->selector},
                                .tolerations = Tolerations{{.any_value = true}}};
    const auto [entry, is_new] = by_owner.try_emplace(OwnerOfDaemon(pod), DaemonModel{.rules = selector_only});
    if (pod.node_name.empty() ? !is_new : !sampled.insert(entry->first).second) continue;
    const auto replacement = replacements.For(pod);
    entry->second.pod = replacement && std::ranges::all_of(replacement->objects, &Object::Is<ResourceQuota>)
                            ? replacement->pod
                            : Unbound(pod, schema);
    entry->second.pod.node_name = pod.node_name;
  }
  return by_owner;
}

}  // namespace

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
  STOWAGE_ASSIGN(DaemonsByOwner by_owner,
                 FindDaemons(snapshot, schema, [&](const Pod& pod) { return pod.HomeNode() == model; }));
  std::vector<DaemonModel> daemons;
  daemons.reserve(by_owner.size());
  for (auto& [owner, daemon] : by_owner) daemons.push_back(std::move(daemon));
  return daemons;
}

Result<> AddDaemonsToNodeManifests(Snapshot& snapshot, const Schema& schema) {
  const auto is_manifest = [](const Node& node) { return node.meta.IsManifest(); };
  // Daemons are known from their DaemonSets, or from their pods on stored nodes. A made-up cluster may have neither.
  if (snapshot.objects.All<Workload>().empty() && std::ranges::all_of(snapshot.nodes, is_manifest)) return {};
  FlatSet<std::string_view> stored_nodes;
  FlatMap<std::string_view, const Node*> new_nodes;
  for (const Node& node : snapshot.nodes) {
    if (node.meta.IsManifest()) new_nodes.emplace(node.meta.name, &node);
  }
  if (new_nodes.empty()) return {};
  for (const Node& node : snapshot.nodes) {
    if (!node.meta.IsManifest()) stored_nodes.insert(node.meta.name);
  }
  // A node that stored pods run on is not new, and shows for itself which daemons it has.
  FlatSet<std::pair<std::string, std::string>> served;
  for (const Pod& pod : snapshot.pods) {
    if (!pod.meta.IsManifest()) new_nodes.erase(pod.node_name);
    if (pod.BelongsToNode()) served.emplace(OwnerOfDaemon(pod), pod.HomeNode());
  }
  if (new_nodes.empty()) return {};
  STOWAGE_ASSIGN(const DaemonsByOwner daemons, FindDaemons(snapshot, schema, [&](const Pod& pod) {
                   return pod.meta.HasOwnerOfKind("DaemonSet") && stored_nodes.contains(pod.node_name);
                 }));
  for (const Node& node : snapshot.nodes) {
    if (!new_nodes.contains(node.meta.name)) continue;
    for (const auto& [owner, daemon] : daemons) {
      if (served.contains(std::pair(owner, node.meta.name))) continue;
      if (std::optional<Pod> pod = daemon.PodFor(node)) snapshot.pods.push_back(std::move(*pod));
    }
  }
  return {};
}

}  // namespace stowage
