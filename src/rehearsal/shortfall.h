#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rehearsal/remedies.h"

namespace stowage {

// A topmost owner, and how many of its pods run at the end.
struct Shortfall {
  std::string kind;
  std::string name;  // "namespace/name"
  int32_t replicas = 0;
  int32_t running = 0;
  std::string reason;
  std::string cause;  // The reason in a few words.
  std::vector<Remedy> remedies;
  bool is_stranded = false;    // Its gang is left under its minimum, so the pods that run do no work.
  int32_t running_before = 0;  // Of a drill.

  bool IsDown() const { return running == 0 || is_stranded; }
};

// A Job's are the pods that run at once. For a kind that is not modelled, they are those that ran before.
int32_t ReplicasOf(const Owner& owner);

// Whether it is a DaemonSet, or holds a static pod. These come and go with their nodes.
bool BelongsToNodes(const Rehearsal& rehearsal, OwnerId workload);

// Those with none running come first, and then those that lack the largest share.
bool IsWorse(const Shortfall& a, const Shortfall& b);

}  // namespace stowage
