#include "decode/object_decoder.h"

#include "decode/caveats.h"
#include "decode/common.h"
#include "decode/kinds.h"
#include "decode/misspellings.h"

namespace stowage {
namespace {

template <const std::string_view& Kind>
Object DecodeWorkloadOf(Field object, ObjectMeta meta) {
  return DecodeWorkload(object, std::move(meta), Kind);
}

constexpr std::string_view kDeployment = "Deployment";
constexpr std::string_view kReplicaSet = "ReplicaSet";
constexpr std::string_view kReplicationController = "ReplicationController";
constexpr std::string_view kStatefulSet = "StatefulSet";
constexpr std::string_view kDaemonSet = "DaemonSet";
constexpr std::string_view kJob = "Job";

constexpr KindInfo kKinds[] = {
    {"v1", "Pod", "pods", true, DecodePod},
    {"v1", "Node", "nodes", false, DecodeNode},
    {"v1", "Namespace", "namespaces", false, DecodeNamespace},
    {"v1", "Service", "services", true, DecodeService},
    {"v1", "LimitRange", "limitranges", true, DecodeLimitRange},
    {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", true, DecodeClaim},
    {"v1", "PersistentVolume", "persistentvolumes", false, DecodeVolume},
    {"v1", kReplicationController, "replicationcontrollers", true, DecodeWorkloadOf<kReplicationController>},
    {"apps/v1", kDeployment, "deployments", true, DecodeWorkloadOf<kDeployment>},
    {"apps/v1", kReplicaSet, "replicasets", true, DecodeWorkloadOf<kReplicaSet>},
    {"apps/v1", kStatefulSet, "statefulsets", true, DecodeWorkloadOf<kStatefulSet>},
    {"apps/v1", kDaemonSet, "daemonsets", true, DecodeWorkloadOf<kDaemonSet>},
    {"batch/v1", kJob, "jobs", true, DecodeWorkloadOf<kJob>},
    {"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", true, DecodeDisruptionBudget},
    {"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", false, DecodePriorityClass},
    {"node.k8s.io/v1", "RuntimeClass", "runtimeclasses", false, DecodeRuntimeClass},
    {"storage.k8s.io/v1", "StorageClass", "storageclasses", false, DecodeStorageClass},
    {"storage.k8s.io/v1", "CSINode", "csinodes", false, DecodeCsiNode},
    {"storage.k8s.io/v1", "CSIDriver", "csidrivers", false, DecodeCsiDriver},
    {"storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", true, DecodeStorageCapacity},
    {"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", false, DecodeVolumeAttachment},
    {"metrics.k8s.io/v1beta1", "NodeMetrics", "nodes", false, DecodeNodeMetrics},
    {"metrics.k8s.io/v1beta1", "PodMetrics", "pods", true, DecodePodMetrics},
    {"slo.koordinator.sh/v1alpha1", "NodeMetric", "nodemetrics", false, DecodeKoordNodeMetric},
    {"scheduling.koordinator.sh/v1alpha1", "Device", "devices", false, DecodeNodeDevices},
    {"topology.node.k8s.io/v1alpha1", "NodeResourceTopology", "noderesourcetopologies", false, DecodeNodeTopology},
};

// The Python client's to_dict() renames every field, and a bound pod would then seem to be pending.
void RejectPythonNames(Field object) {
  for (const Field member : object.Peek()) {
    if (member.key() == "api_version")
      member.Reject("the keys are in Python's spelling; write them with ApiClient().sanitize_for_serialization");
  }
}

std::string_view ApiGroup(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? "" : api_version.substr(0, slash);
}

}  // namespace

std::span<const KindInfo> KnownKinds() { return kKinds; }

const KindInfo* FindKind(TypeName type) {
  // Custom resources reuse names such as Node and Job. Their groups always have a dot; "apps" and "extensions" do not.
  const std::string_view group = ApiGroup(type.api_version);
  const bool may_be_custom = group.find('.') != std::string_view::npos;
  for (const KindInfo& known : kKinds) {
    if (known.kind == type.kind && (!may_be_custom || group == ApiGroup(known.api_version))) return &known;
  }
  return nullptr;
}

Result<Object> ObjectDecoder::Decode(Field object, const KindInfo& kind) {
  const Field metadata = object["metadata"];
  const std::string_view ns = kind.namespaced ? metadata["namespace"].Text("default") : "";
  object.document().SetSubject(kind.kind, ns, metadata["name"].Text());
  const bool is_manifest = metadata["uid"].Text().empty();
  const bool checks_spelling = is_manifest || may_be_edited_;
  if (checks_spelling) object.RecordLookups();
  RejectPythonNames(object);

  ObjectMeta meta = DecodeMeta(metadata);
  meta.ns = ns;
  if (meta.name.empty()) {
    const std::string_view prefix = metadata["generateName"].Text();
    if (prefix.empty()) metadata["name"].Required();
    meta.name = fmt::format("{}{}", prefix, ++generated_names_);
  }
  Object decoded = kind.decode(object, std::move(meta));
  STOWAGE_TRY(object.Status());

  auto* workload = std::get_if<Workload>(&decoded);
  if (Pod* pod = workload ? &workload->pod_template : std::get_if<Pod>(&decoded)) {
    Share(*pod);
    if (std::optional<std::string> caveat = is_manifest ? CaveatOfHook(object) : std::nullopt)
      warnings_.push_back(std::move(*caveat));
  }
  if (checks_spelling) FindMisspellings(object, warnings_);
  return decoded;
}

void ObjectDecoder::Share(Pod& pod) {
  pod.spec = specs_.Intern(pod.spec);
  pod.meta.labels.ShareThrough(labels_);
  pod.meta.annotations.ShareThrough(labels_);
}

}  // namespace stowage
