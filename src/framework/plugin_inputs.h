#pragma once

#include <vector>

#include "decode/schema.h"

namespace stowage {

// A kind that a plugin reads, besides nodes and pods.
struct Watch {
  // `before` is null for a new object, and `after` for one that was deleted.
  using QueueingHint = bool (*)(const Object* before, const Object* after);

  static bool AnyChange(const Object* /*before*/, const Object* /*after*/) { return true; }

  const KindInfo* kind = nullptr;
  // kube-scheduler's role may not allow it, or the cluster may lack it. It then counts as empty.
  bool optional = false;
  // Whether a change could let a pod fit that this plugin rejected, so that the pod is tried again.
  QueueingHint may_help = AnyChange;
  // A change to an object that a pod controls has that pod asked again whether it AwaitsObjects.
  bool wakes_owner = false;
  // A live cluster then has a ServedKind that says in which version the kind is read, or why it cannot be.
  bool reports_version = false;
  // Pods wait for it, so a cluster that lacks the kind is asked again every few seconds.
  bool is_awaited = false;
};

// What a plugin reads of the cluster. Declaring it is all that it takes to have it decoded from files, listed, watched
// and kept in snapshots. It does the work of upstream's EventsToRegister too.
//
// A rejected pod is also tried again when any node changes, and when pods come or go as its ResolvableBy says.
struct PluginInputs {
  std::vector<Watch> watches;
  std::vector<AnnotationInfo> annotations;
  // A pod that leaves any node can lift a rejection of this plugin's that preemption cannot.
  bool any_pod_removal_may_help = false;
};

}  // namespace stowage
