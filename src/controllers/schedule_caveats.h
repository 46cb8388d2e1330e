#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/snapshot.h"

// `schedule` asks only the scheduler. These warn where a controller or admission would change its answer, and name the
// command that plays them.
namespace stowage {

// For the pods that --drain makes pending.
std::vector<std::string> CaveatsOfDrain(std::span<const Pod* const> moved, const ObjectStore& objects);

struct AdmissionCaveats {
  size_t pods = 0;
  std::vector<std::string> warnings;  // One for each namespace.
};

// For the pending pods of manifests that a LimitRange or a ResourceQuota would refuse.
AdmissionCaveats CaveatsOfAdmission(const Snapshot& snapshot);

}  // namespace stowage
