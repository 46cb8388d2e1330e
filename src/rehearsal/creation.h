#pragma once

#include <optional>
#include <string>

#include "rehearsal/rehearsal.h"

// What happens when a controller asks the API server for a new object.
namespace stowage {

struct NewPod {
  const Workload* source = nullptr;  // The template. Without one, the pod is a copy of `like`.
  std::optional<PodId> like;
  std::string name;            // Empty for a made-up one.
  std::optional<NodeId> node;  // The one that a DaemonSet's pod is for.
};

// Makes the pod and its claims, or leaves on the owner the reason why admission refuses them.
bool CreatePod(Rehearsal& rehearsal, OwnerId owner, const NewPod& wanted);

// A claim that exists is left as it is.
Obstacle CreateClaim(Rehearsal& rehearsal, PersistentVolumeClaim claim);

// Charges the quotas that count objects of this kind.
Obstacle AdmitWorkload(Rehearsal& rehearsal, const std::string& ns, std::string_view kind);

}  // namespace stowage
