// The Job controller: counts each disrupted pod as a failure, and replaces it unless that is one too many.

#include <algorithm>

#include "controllers/jobs.h"
#include "rehearsal/controllers.h"

namespace stowage {

void SyncJob(Rehearsal& rehearsal, OwnerId id) {
  Owner& owner = rehearsal.Edit(id);
  const JobDetails& rules = owner.workload->job;
  std::optional<Obstacle> failure;
  if (owner.obstacle.kind == Obstacle::Kind::kJobFailed) failure = owner.obstacle;
  for (const PodId pod : std::exchange(owner.disrupted, {})) {
    // Under podReplacementPolicy: Failed, a pod that never ends keeps its place and is never counted.
    if (rules.replaces_only_failed && rehearsal.state(pod).stage == PodStage::kTerminating) {
      owner.wanted = std::max(0, owner.wanted - 1);
    } else if (auto failed = FailureByEviction(*owner.workload, rehearsal.cluster().pod(pod), owner.failures++)) {
      if (owner.wanted > 0) failure = {Obstacle::Kind::kJobFailed, std::move(failed->reason)};
      // The next index takes the place of one that has failed, if there is one left to start.
      const bool has_next = rules.completions.value_or(0) - rules.succeeded_pods - owner.failures >= owner.wanted;
      owner.wanted = failed->only_its_index ? std::max(0, owner.wanted - (has_next ? 0 : 1)) : 0;
    } else if (!owner.HasTemplate()) {
      owner.disrupted.push_back(pod);  // It is what the replacement is a copy of.
    }
  }
  SyncReplicaSet(rehearsal, id);
  if (failure) owner.obstacle = std::move(*failure);
}

void CompleteJob(Rehearsal& rehearsal, OwnerId id) {
  Owner& owner = rehearsal.Edit(id);
  owner.wanted = 0;
  for (const PodId pod : owner.pods) {
    if (rehearsal.state(pod).IsActive()) rehearsal.End(pod, PodStage::kFinished);
  }
}

}  // namespace stowage
