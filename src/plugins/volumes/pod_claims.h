#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"

// What the volume plugins share.
namespace stowage {

// The pod's claims that exist, each once.
std::vector<const PersistentVolumeClaim*> ClaimsOf(const PodClass& pod, const ObjectStore& objects);

// Upstream's words for the first of the pod's claims that does not exist, or nothing.
std::optional<std::string> FindMissingClaim(const PodClass& pod, const ObjectStore& objects);

// Whether an unbound claim is bound only once a pod that uses it has a node.
bool WaitsForPod(const PersistentVolumeClaim& claim, const ObjectStore& objects);

}  // namespace stowage
