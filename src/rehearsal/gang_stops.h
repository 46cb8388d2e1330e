#pragma once

#include <map>
#include <set>
#include <string>

#include "gangs/gang.h"
#include "rehearsal/owner.h"

namespace stowage {

class Rehearsal;

// Finds the gangs that have too few running members at any moment of a rehearsal, however brief.
class GangStops {
 public:
  // Call it once a pod has begun to run, with 1, or has ceased to, with -1.
  void OnRunningChange(const Rehearsal& rehearsal, PodId pod, int32_t delta);
  // A group's roles may have changed.
  void Recount() { running_.clear(); }

  bool HasStopped(const std::string& gang_key) const { return stopped_.contains(gang_key); }
  // Whether this topmost owner has pods in a gang that stopped.
  bool HasStopped(OwnerId workload) const { return workloads_.contains(workload); }

 private:
  const Headcount& RunningIn(const Rehearsal& rehearsal, const GroupPtr& group);

  std::map<GroupPtr, Headcount> running_;
  std::set<std::string> stopped_;
  std::set<OwnerId> workloads_;
};

}  // namespace stowage
