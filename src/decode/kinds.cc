#include "decode/kinds.h"

#include <algorithm>

#include "base/assert.h"

namespace stowage {
namespace {

template <const std::string_view& Kind>
Object DecodeWorkloadOf(Field object, ObjectMeta meta, const Schema& schema) {
  return DecodeWorkload(object, std::move(meta), schema, Kind);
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
    {"v1", "ResourceQuota", "resourcequotas", true, DecodeResourceQuota},
    {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", true, DecodeClaim},
    {"v1", "PersistentVolume", "persistentvolumes", false, DecodeVolume},
    {"v1", kReplicationController, "replicationcontrollers", true, DecodeWorkloadOf<kReplicationController>},
    {"apps/v1", kDeployment, "deployments", true, DecodeWorkloadOf<kDeployment>},
    {"apps/v1", kReplicaSet, "replicasets", true, DecodeWorkloadOf<kReplicaSet>},
    {"apps/v1", kStatefulSet, "statefulsets", true, DecodeWorkloadOf<kStatefulSet>},
    {"apps/v1", kDaemonSet, "daemonsets", true, DecodeWorkloadOf<kDaemonSet>},
    {"apps/v1", "ControllerRevision", "controllerrevisions", true, DecodeControllerRevision},
    {"batch/v1", kJob, "jobs", true, DecodeWorkloadOf<kJob>},
    {"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true, DecodeAutoscaler},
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
};

}  // namespace

std::span<const KindInfo> BuiltInKinds() { return kKinds; }

const KindInfo& BuiltInKind(std::string_view kind) {
  const auto* found = std::ranges::find(kKinds, kind, &KindInfo::kind);
  STOWAGE_ASSERT(found != std::end(kKinds));
  return *found;
}

}  // namespace stowage
