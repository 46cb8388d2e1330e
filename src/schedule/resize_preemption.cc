#include "schedule/resize_preemption.h"

#include "plugins/preemption/victim_selection.h"

namespace stowage {

std::vector<PodId> VictimsForResize(Scheduler& scheduler, PodId pod) {
  Cluster& cluster = scheduler.cluster();
  const PodClass& pod_class = cluster.ClassOf(pod);
  const Profile* profile = scheduler.profiles().Find(pod_class.spec->scheduler_name);
  const std::optional<NodeId> node = cluster.NodeOf(pod);
  if (!profile || profile->framework->plugins().post_filters.empty() || !node || pod_class.terminating ||
      pod_class.spec->never_preempts || !cluster.nodes()[*node].preempts_for_resizes) {
    return {};
  }
  // A resizing pod already counts for what it asks, so it must fit again once it is taken off. Room that is on its way
  // is not made twice.
  Trial trial(cluster);
  for (const PodId other : std::vector(cluster.PodsOn(*node).begin(), cluster.PodsOn(*node).end())) {
    if (other == pod || cluster.pod(other).meta.terminating) trial.Unplace(other);
  }
  ResourceFitCheck sums(cluster, profile->framework->CountedResources(pod_class));
  sums.Start(*node, Nominees(cluster, scheduler.profiles(), *profile->framework, pod));
  PotentialVictimsCache cache(cluster);
  cache.NoteBudgetChanges();
  const PotentialVictims& potential = cache.Of(*node, pod_class.priority);
  std::vector<size_t> chosen;
  if (!SelectVictims(sums, potential.victims, false, chosen)) return {};

  std::vector<PodId> victims;
  BudgetCounter budgets(cluster);
  for (const size_t position : chosen) {
    victims.push_back(potential.victims[position].pod);
    if (scheduler.options().strict_budgets && budgets.Overdraws(victims.back())) return {};
  }
  return victims;
}

}  // namespace stowage
