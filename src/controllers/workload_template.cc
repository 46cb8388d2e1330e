#include "controllers/workload_template.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/admission.h"
#include "controllers/pod_identity.h"
#include "controllers/replacement.h"
#include "controllers/templates.h"
#include "decode/disabled_fields.h"

namespace stowage {
namespace {

// A DaemonSet has no count. Its replicas are one for each node that lacks one, and no two may share a node.
void AdmitDaemons(Workload& workload, const Snapshot& snapshot) {
  Pod& pod = workload.pod_template;
  AddDaemonTolerations(pod);
  if (pod.meta.labels.empty()) pod.meta.labels = {{"app", workload.meta.name}};  // Its pods are known by their labels.
  std::vector<const Pod*> running;
  for (const Pod& other : snapshot.pods) {
    const bool is_replica = other.meta.ns == pod.meta.ns && std::ranges::includes(other.meta.labels, pod.meta.labels);
    if (is_replica && !other.node_name.empty() && !other.IsFinished()) running.push_back(&other);
  }
  workload.replicas = static_cast<int32_t>(UnservedNodes(snapshot.nodes, running, *pod.spec).size());

  PodSpec spec = *pod.spec;
  spec.affinity.push_back({.kind = AffinityTerm::Kind::kRequiredAnti,
                           .pods = {Selector::Of(pod.meta.labels), {pod.meta.ns}},
                           .topology_key = std::string(kHostnameLabel)});
  pod.spec = std::move(spec);
}

void AdmitClaims(std::vector<ClaimTemplate>& templates, const Admission& admission) {
  for (ClaimTemplate& each : templates) {
    PersistentVolumeClaim claim{.spec = each.spec};
    admission.Admit(claim);
    each.spec = std::move(claim.spec);
  }
}

}  // namespace

Workload WorkloadOfPod(const Pod& pod, const Schema& schema) {
  Workload workload{.meta = pod.meta, .kind = "Pod", .pod_template = WithoutEphemeralClaims(Unbound(pod, schema))};
  PodSpec spec = *workload.pod_template.spec;
  // A stored pod's node is where it happened to land. A manifest's is a demand.
  if (pod.meta.IsManifest()) spec.pinned_node = pod.node_name;
  const Labels annotations = workload.pod_template.meta.annotations;
  workload.pod_template = {.meta = {.ns = pod.meta.ns, .labels = pod.meta.labels, .annotations = annotations},
                           .spec = std::move(spec)};
  return workload;
}

Result<std::vector<WorkloadTemplate>> ReadWorkloadTemplates(std::unique_ptr<ByteSource> bytes, std::string_view origin,
                                                            SnapshotBuilder& cluster,
                                                            std::vector<std::string>& warnings) {
  constexpr std::string_view kKinds[] = {"Pod",       "Deployment", "ReplicaSet",           "StatefulSet",
                                         "DaemonSet", "Job",        "ReplicationController"};
  std::vector<WorkloadTemplate> templates;
  ObjectDecoder decoder(cluster.schema(), /*may_be_edited=*/true);
  decoder.set_default_namespace(cluster.default_namespace());
  decoder.KeepDisabledFields();
  STOWAGE_TRY(ReadObjects(std::move(bytes), origin, [&](Field object, TypeName type) -> Result<> {
    const KindInfo* kind = cluster.schema().FindKind(type);
    if (!kind || !Contains(kKinds, kind->kind)) return cluster.AddDocument(object, type);
    STOWAGE_ASSIGN(const Object decoded, decoder.Decode(object, *kind));
    const auto* pod = decoded.As<Pod>();
    templates.push_back({pod ? WorkloadOfPod(*pod, cluster.schema()) : *decoded.As<Workload>(),
                         std::make_shared<Document>(object.Copy())});
    Workload& workload = templates.back().workload;
    const size_t tolerations = workload.pod_template.spec->tolerations->size();
    DropDisabledFields(workload, cluster.schema().features());
    // The API server drops the other fields of a gate that is off, but refuses these.
    if (workload.pod_template.spec->tolerations->size() < tolerations) {
      return Fail("{}: the toleration operators Gt and Lt need the gate TaintTolerationComparisonOperators",
                  object["spec"].Where());
    }
    return {};
  }));
  for (std::string& warning : decoder.TakeWarnings()) warnings.push_back(std::move(warning));
  return templates;
}

Result<> AdmitWorkloadTemplate(WorkloadTemplate& workload_template, Snapshot& snapshot) {
  Workload& workload = workload_template.workload;
  Pod& pod = workload.pod_template;
  const Admission admission(snapshot);
  if (const Result<> admitted = admission.Admit(pod); !admitted) {
    return Fail("{}: {}", workload_template.Title(), admitted.error().message);
  }
  PodSpec spec = *pod.spec;
  AdmitClaims(spec.ephemeral_volumes, admission);
  AdmitClaims(workload.claim_templates, admission);
  pod.spec = std::move(spec);
  if (workload_template.IsPod()) return {};
  if (workload.kind == "DaemonSet") AdmitDaemons(workload, snapshot);

  Workload controller = workload;
  if (controller.kind == "Deployment") controller.kind = "ReplicaSet";
  pod.meta.owners = {{.kind = controller.kind, .name = controller.meta.name, .controller = true}};
  snapshot.objects.Set(std::move(controller));
  return {};
}

}  // namespace stowage
