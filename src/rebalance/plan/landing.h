#pragma once

#include <vector>

#include "cluster/trial.h"
#include "controllers/replacement.h"

namespace stowage {

// An evicted pod that may still be terminating, and holding its room, when a replacement is scheduled.
struct TerminatingPod {
  // Unplaces a pod, and returns what it takes to put it back.
  static TerminatingPod TakeOff(Trial& trial, PodId pod) {
    TerminatingPod terminating{pod, *trial.cluster().NodeOf(pod), trial.cluster().AllocationOf(pod)};
    trial.Unplace(pod);
    return terminating;
  }

  PodId pod{};
  NodeId node{};
  AllocationPtr allocation;
};

// Sets the quotas that a replacement raises, and those of its other objects that the cluster lacks.
inline void AddReplacementObjects(Trial& trial, const std::vector<Object>& objects) {
  for (const Object& object : objects) {
    if (object.Is<ResourceQuota>() || !trial.cluster().objects().FindLike(object)) trial.SetObject(object);
  }
}

// Adds the replacement, pending, with its objects.
inline PodId AddReplacement(Trial& trial, const Replacement& replacement) {
  AddReplacementObjects(trial, replacement.objects);
  return trial.AddPod(replacement.pod);
}

// Where an evicted pod's replacement goes.
struct Landing {
  NodeId node{};
  NodeMask possible;  // Every node that the scheduler may pick, `node` among them.
  TerminatingPod evicted;
  Replacement replacement;
  AllocationPtr allocation;
};

}  // namespace stowage
