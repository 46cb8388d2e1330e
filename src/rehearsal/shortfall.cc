#include "rehearsal/shortfall.h"

#include <algorithm>
#include <tuple>

namespace stowage {

int32_t ReplicasOf(const Owner& owner) {
  if (owner.kind == "Pod") return 1;
  if (!owner.workload || !owner.workload->gives_replicas) return std::max(owner.wanted, owner.running_before);
  const JobDetails& job = owner.workload->job;
  return owner.kind == "Job" ? std::min(job.parallelism, job.completions.value_or(job.parallelism))
                             : owner.workload->replicas;
}

bool BelongsToNodes(const Rehearsal& rehearsal, OwnerId workload) {
  const auto has_daemons = [&](OwnerId id) {
    const Owner& owner = rehearsal.owner(id);
    return !owner.pods.empty() && rehearsal.cluster().pod(owner.pods[0]).BelongsToNode();
  };
  return std::ranges::all_of(rehearsal.FamilyOf(workload),
                             [&](OwnerId id) { return rehearsal.owner(id).pods.empty() || has_daemons(id); });
}

bool IsWorse(const Shortfall& a, const Shortfall& b) {
  const auto key = [](const Shortfall& each) {
    const double share = static_cast<double>(each.running) / std::max(1, each.replicas);
    return std::tuple(share, each.running - each.replicas, std::string_view(each.name), std::string_view(each.kind));
  };
  return key(a) < key(b);
}

}  // namespace stowage
