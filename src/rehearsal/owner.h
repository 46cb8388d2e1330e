#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/node_mask.h"
#include "model/workload.h"

// What a rehearsal knows of each pod and controller, beyond what the Cluster does.
namespace stowage {

enum class OwnerId : uint32_t {};

enum class PodStage : uint8_t {
  kGone,
  kFinished,
  kTerminating,  // It was deleted, but its node is unreachable, so it never goes.
  kUnscheduled,
  kBound,  // It has a node, and does not run there.
  kRunning,
};

struct PodState {
  PodStage stage = PodStage::kGone;
  bool ready = false;
  OwnerId owner{};
  std::optional<NodeId> node;
  uint32_t serial = 0;               // The order in which the rehearsal made it. 0 for a pod of the input.
  const Workload* source = nullptr;  // The template that it was made from. Null if that is not known.

  // Whether its controller counts it as a replica.
  bool IsActive() const { return stage >= PodStage::kUnscheduled; }
  bool HoldsNode() const { return stage >= PodStage::kBound; }
  bool IsAvailable() const { return stage == PodStage::kRunning && ready; }
};

struct PodTotals {
  int32_t active = 0;
  int32_t running = 0;
  int32_t available = 0;
  int32_t terminating = 0;

  void Add(const PodState& pod, int32_t times) {
    active += pod.IsActive() ? times : 0;
    running += pod.stage == PodStage::kRunning ? times : 0;
    available += pod.IsAvailable() ? times : 0;
    terminating += pod.stage == PodStage::kTerminating ? times : 0;
  }
};

// What keeps a workload from having the pods that it wants.
struct Obstacle {
  enum class Kind {
    kNone,
    kInvalid,        // The API server refuses the workload itself.
    kRefused,        // Admission refuses its pods.
    kQuota,          // They would exceed a quota.
    kUnschedulable,  // They fit on no node.
    kNotScheduled,   // No scheduler would try them.
    kNotStarted,     // They are bound to a node that will not run them.
    kVolumeInUse,    // Their volume is attached to another node.
    kUnreachable,    // Their old pods are on a node that is unreachable.
    kJobFailed,
    kPaused,
    kUnready,       // It waits for a pod that was not Ready before.
    kNoController,  // It is a bare pod.
    kUnknown,       // The model cannot judge.
  };

  Kind kind = Kind::kNone;
  std::string reason;
  std::optional<PodId> pod;  // One that is held up, where it exists.
  std::string rejection;     // For kUnschedulable, the commonest reason why a node turns it down.

  explicit operator bool() const { return kind != Kind::kNone; }
};

// Anything that owns pods, or owns what does. A bare pod is its own, with the kind "Pod".
struct Owner {
  std::string kind;
  std::string ns;
  std::string name;
  const Workload* stored = nullptr;    // As the input has it, if it does.
  const Workload* workload = nullptr;  // As it is now. Null for a kind that is not modelled, or that the input lacks.
  bool is_released = false;
  std::optional<OwnerId> parent;
  std::vector<OwnerId> children;  // The oldest first.

  std::vector<PodId> pods;       // Its own, with those that have gone.
  std::optional<PodId> newest;   // Of those in the input. It shows what webhooks add.
  std::vector<PodId> disrupted;  // Deleted by someone else, and not yet dealt with.
  PodTotals totals;              // With those of its children.
  int32_t running_before = 0;
  int32_t fewest_running = 0;

  int32_t wanted = 0;    // A ReplicaSet's spec.replicas. For a Deployment, the count that it last scaled to.
  int32_t failures = 0;  // A Job's, beyond those in its status.
  std::optional<NodeMask> daemon_nodes;  // Where a DaemonSet wants a pod, once that has been worked out.
  Obstacle refusal;                      // Why the API server did not take the release's version of it.
  Obstacle obstacle;                     // One that its controller has met.
  std::optional<OwnerId> preempted_by;

  bool HasTemplate() const { return workload && workload->HasTemplate(); }
  std::string Key() const { return ObjectKey(ns, name); }
  std::string Title() const { return kind + " " + Key(); }
};

}  // namespace stowage
