#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace stowage {

// Workloads of different kinds may share a name.
inline std::string WorkloadKey(std::string_view kind, std::string_view ns, std::string_view name) {
  return ObjectKey(ns, name).append("/").append(kind);
}

// A Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet or Job.
struct Workload {
  ObjectMeta meta;
  std::string kind;
  Selector selector;
  int32_t replicas = 1;  // For a Job, the pods that run at once. Unused for a DaemonSet.
  Pod pod_template;      // Has a namespace, labels, annotations and a spec.
  std::vector<ClaimTemplate> claim_templates;
  int32_t first_ordinal = 0;

  std::string StoreKey() const { return WorkloadKey(kind, meta.ns, meta.name); }
};

struct Namespace {
  ObjectMeta meta;
};

struct Service {
  ObjectMeta meta;
  Labels selector;  // Empty selects no pod.
};

// A number of pods, or a percentage of them.
struct CountOrPercent {
  int32_t value = 0;
  bool percent = false;

  // Percentages round up, as the disruption controller's do.
  int64_t Of(int64_t total) const { return percent ? (total * value + 99) / 100 : value; }
};

struct PodDisruptionBudget {
  ObjectMeta meta;
  Selector selector;
  std::optional<CountOrPercent> min_available;
  std::optional<CountOrPercent> max_unavailable;
  std::optional<int32_t> disruptions_allowed;  // Absent where no controller has written a status.
  std::vector<std::string> disrupted_pods;     // Already taken off `disruptions_allowed`.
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

// The defaults that a namespace gives to containers.
struct LimitRange {
  ObjectMeta meta;
  ResourceList default_requests;
  ResourceList default_limits;
};

}  // namespace stowage
