#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/pod_spec.h"

namespace stowage {

enum class Phase { kPending, kRunning, kSucceeded, kFailed, kUnknown };
enum class Qos { kBestEffort, kBurstable, kGuaranteed };

struct ContainerStatus {
  enum class Role { kRegular, kInit, kEphemeral };

  Role role = Role::kRegular;
  int32_t restarts = 0;
  std::string waiting_reason;
  std::string terminated_reason;
  std::optional<int32_t> exit_code;  // Present once it has terminated.
};

struct PodCondition {
  std::string type;
  std::string status;
  std::string reason;
  std::optional<Time> since;
};

struct PodStatus {
  Phase phase = Phase::kPending;
  std::optional<Qos> qos;
  std::optional<Time> started;
  bool ready = false;
  bool preempted = false;            // It has the DisruptionTarget condition from a scheduler.
  bool has_scheduler_error = false;  // That is the reason of its PodScheduled condition.
  bool resize_deferred = false;      // Its kubelet has no room for a resize in place yet.
  std::string reason;
  std::string nominated_node;
  std::string unscheduled_message;          // Of a PodScheduled condition that is False.
  std::vector<ContainerStatus> containers;  // Only those that have restarted, are waiting or have terminated.
  std::optional<Time> ready_since;
  std::vector<PodCondition> conditions;  // See Features::keeps_pod_conditions.
};

struct Pod {
  ObjectMeta meta;
  Shared<PodSpec> spec;
  std::string node_name;
  PodStatus status;
  int64_t generation = 0;  // Known only of a watched pod.

  int32_t Priority() const { return spec->priority.value_or(0); }
  // Whether it serves. A bound pod in a manifest has no conditions, and is taken to.
  bool IsAvailable() const {
    return !node_name.empty() && !meta.terminating && !IsFinished() && (status.ready || meta.IsManifest());
  }
  // Bound, but still in phase Pending. A bound pod in a manifest is taken to run.
  bool AwaitsStart() const { return !node_name.empty() && status.phase == Phase::kPending && !meta.IsManifest(); }
  // A finished pod holds nothing.
  bool IsFinished() const { return status.phase == Phase::kSucceeded || status.phase == Phase::kFailed; }
  // A static pod or its mirror.
  bool IsStatic() const;
  // Whether it comes and goes with its node, as a static pod or a DaemonSet's does.
  bool BelongsToNode() const { return IsStatic() || meta.HasOwnerOfKind("DaemonSet") || meta.HasOwnerOfKind("Node"); }
  // The node that it is bound to, else the one that it is meant for. Empty if there is neither.
  std::string_view HomeNode() const { return node_name.empty() ? spec->TargetNode() : node_name; }
};

}  // namespace stowage
