#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace stowage {

// Workloads of different kinds may share a name.
inline std::string WorkloadKey(std::string_view kind, std::string_view ns, std::string_view name) {
  return ObjectKey(ns, name).append("/").append(kind);
}

// The labels by which a pod names the revision that it was made from.
inline constexpr std::string_view kTemplateHashLabel = "pod-template-hash";
inline constexpr std::string_view kRevisionHashLabel = "controller-revision-hash";

// A number of pods, or a percentage of them.
struct CountOrPercent {
  int32_t value = 0;
  bool percent = false;

  // A percentage rounds up, except for a Deployment's maxUnavailable.
  int64_t Of(int64_t total) const { return percent ? (total * value + 99) / 100 : value; }
  int64_t RoundedDownOf(int64_t total) const { return percent ? total * value / 100 : value; }
  std::string ToString() const { return std::to_string(value) + (percent ? "%" : ""); }
  bool operator==(const CountOrPercent&) const = default;
};

// How a workload replaces its pods when its template changes.
struct UpdateStrategy {
  enum class Type { kRollingUpdate, kRecreate, kOnDelete };

  Type type = Type::kRollingUpdate;
  CountOrPercent max_surge;
  CountOrPercent max_unavailable;
  int32_t partition = 0;
  bool paused = false;

  bool operator==(const UpdateStrategy&) const = default;
};

// Stands for the whole of a pod template, with the parts that Stowage does not keep. Equal digests are one revision.
struct TemplateDigest {
  uint64_t hash = 0;
  std::string restarted_at;  // What `kubectl rollout restart` wrote. It is apart, since applying a manifest keeps it.

  bool operator==(const TemplateDigest&) const = default;
};

struct StatefulSetDetails {
  std::optional<bool> parallel;  // Whether podManagementPolicy is Parallel, if it is given.
  std::string service_name;
  std::string current_revision;
  std::string update_revision;
};

struct JobDetails {
  // What its podFailurePolicy makes of an evicted pod.
  enum class OnEviction { kFailJob, kFailIndex, kIgnore, kCount };

  int32_t parallelism = 1;
  std::optional<int32_t> completions;
  int32_t backoff_limit = 0;
  std::optional<int32_t> backoff_limit_per_index;
  std::optional<int32_t> max_failed_indexes;
  OnEviction on_eviction = OnEviction::kCount;
  bool replaces_only_failed = false;  // podReplacementPolicy: Failed
  bool suspended = false;

  int32_t failed_pods = 0;
  int32_t succeeded_pods = 0;
  bool is_complete = false;
  bool has_failed = false;
};

// A Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet or Job.
struct Workload {
  ObjectMeta meta;
  std::string kind;
  Selector selector;
  int32_t replicas = 1;  // For a Job, the pods that run at once. Unused for a DaemonSet.
  Pod pod_template;      // Has a namespace, labels, annotations and a spec.
  std::vector<ClaimTemplate> claim_templates;
  int32_t first_ordinal = 0;

  bool gives_replicas = true;  // False where spec.replicas is left out.
  bool gives_paused = false;
  bool applied_replicas = false;  // The manifest that kubectl last applied gave spec.replicas.
  TemplateDigest digest;
  UpdateStrategy strategy;
  StatefulSetDetails stateful_set;
  JobDetails job;

  // A trimmed dump may lack it.
  bool HasTemplate() const { return !pod_template.spec->containers.empty(); }
  std::string StoreKey() const { return WorkloadKey(kind, meta.ns, meta.name); }
  // "Deployment shop/web"
  std::string Title() const { return kind + " " + meta.Key(); }
};

struct ControllerRevision {
  ObjectMeta meta;
  Workload workload;  // The kind and the template that its StatefulSet or DaemonSet had.
};

// A HorizontalPodAutoscaler.
struct Autoscaler {
  ObjectMeta meta;
  std::string target_kind;
  std::string target_name;
  int32_t max_replicas = 0;
};

struct Namespace {
  ObjectMeta meta;
  Labels node_selector;  // Admission adds it to each new pod's.
};

struct Service {
  ObjectMeta meta;
  Labels selector;  // Empty selects no pod.
};

struct PodDisruptionBudget {
  ObjectMeta meta;
  Selector selector;
  std::optional<CountOrPercent> min_available;
  std::optional<CountOrPercent> max_unavailable;
  std::optional<int32_t> disruptions_allowed;  // Absent where no controller has written a status.
  std::vector<std::string> disrupted_pods;     // Already taken off `disruptions_allowed`.
  bool always_allows_unhealthy = false;        // unhealthyPodEvictionPolicy: AlwaysAllow
  bool sync_failed = false;                    // Its controller could not count the pods that it expects.

  // The healthy pods that it wants, of those that are expected.
  int64_t DesiredHealthy(int64_t expected) const {
    if (max_unavailable) return std::max<int64_t>(0, expected - max_unavailable->Of(expected));
    return min_available ? min_available->Of(expected) : 0;
  }
};

struct PriorityClass {
  ObjectMeta meta;
  int32_t value = 0;
  bool global_default = false;
  bool never_preempts = false;
};

struct RuntimeClass {
  ObjectMeta meta;
  ResourceList overhead;
  Labels node_selector;
  Tolerations tolerations;
};

// The defaults that a namespace gives to containers, and the bounds that it sets.
struct LimitRange {
  struct Bounds {
    enum class Type { kContainer, kPod, kPersistentVolumeClaim };

    Type type = Type::kContainer;
    ResourceList min;
    ResourceList max;
    ResourceList max_ratio;  // Of a limit to its request.
  };

  ObjectMeta meta;
  ResourceList default_requests;
  ResourceList default_limits;
  std::vector<Bounds> bounds;
};

struct ResourceQuota {
  ObjectMeta meta;
  ResourceList hard;
  std::vector<Requirement> scopes;  // Each key is a scope's name. A pod must match them all.
  ResourceList used;                // As its status has it.
};

}  // namespace stowage
