#include "plugins/preemption/default_preemption.h"

#include <algorithm>

#include "plugins/preemption/preemption_cost.h"
#include "plugins/preemption/victim_selection.h"

namespace stowage {
namespace {

using Victim = PotentialVictims::Victim;
using Cost = PreemptionCost;

class VictimSearch {
 public:
  VictimSearch(const PreemptionRequest& request, Cluster& cluster, Framework& framework, PotentialVictimsCache& cache)
      : cluster_(cluster),
        framework_(framework),
        cache_(cache),
        nominees_(request.nominees),
        pod_(cluster.ClassOf(request.pod)),
        strict_budgets_(request.strict_budgets),
        candidates_(request.candidates),
        remove_all_(framework.RequiresOtherPods(pod_)),
        sums_(cluster, framework.CountedResources(pod_)) {}

  void Consider(NodeId node, bool only_short_of_room) {
    const bool shortcuts = cluster_.fast_paths().caches;
    if (shortcuts && IsOutdone(node, cache_.BoundOf(node, pod_.priority))) return;
    const PotentialVictims& potential = cache_.Of(node, pod_.priority);
    if (shortcuts && only_short_of_room && !remove_all_ && !nominees_.MustBePlacedOn(node)) {
      sums_.Start(node, nominees_);
      if (!SelectVictims(sums_, Contenders(potential), false, victims_)) return;
    } else {
      if (shortcuts && !FreesEnough(node, Contenders(potential))) return;
      FilterFitCheck check(cluster_, framework_, pod_, node, nominees_);
      if (!SelectVictims(check, potential.victims, remove_all_ || !shortcuts, victims_)) return;
    }
    Cost cost;
    for (const size_t victim : victims_) cost.Add(potential.victims[victim], victim >= potential.unprotected);
    // The first of them is the most important of those that break a budget, if any does.
    if (!cluster_.features().compares_victims_by_priority)
      cost.highest_priority = potential.victims[victims_[0]].priority;
    if (best_ && std::tie(cost, node) >= std::tie(best_cost_, best_->node)) return;

    Preemption found = Describe(node, potential);
    if (strict_budgets_ && found.broken_budgets > 0) return;
    if (candidates_) return candidates_->push_back(std::move(found));
    best_ = std::move(found);
    best_cost_ = cost;
  }

  std::optional<Preemption> TakeBest() { return std::move(best_); }

 private:
  bool IsOutdone(NodeId node, const PotentialVictims& potential) const {
    if (!best_) return false;
    // The bounds hold only where a set's highest priority counts, whichever victim has it.
    if (best_cost_.protected_victims > 0 && !cluster_.features().compares_victims_by_priority) return false;
    const size_t most = std::min(potential.least_costs.size(), potential.victims.size());
    size_t fewest = 1;
    while (fewest < most && !sums_.MayFitWithout(node, potential.largest, static_cast<int64_t>(fewest))) ++fewest;
    if (most == 0 || potential.least_costs[fewest - 1] > best_cost_) return true;
    return best_cost_.protected_victims == 0 && IsOutdoneWithinBudgets(node, potential.lowest);
  }

  // To beat victims of its own lowest priority, a node must need fewer of them, or as many and younger ones.
  bool IsOutdoneWithinBudgets(NodeId node, const PotentialVictims::LowestPrioritySummary& lowest) const {
    if (lowest.priority != best_cost_.highest_priority) return lowest.priority > best_cost_.highest_priority;
    if (best_cost_.priority_sum != best_cost_.victims * Cost::Raised(lowest.priority)) return false;
    const auto as_many = static_cast<size_t>(best_cost_.victims);
    const Time oldest_at_best = lowest.latest_starts[std::min(as_many, lowest.latest_starts.size()) - 1];
    const bool may_be_younger = lowest.pods >= as_many && Cost::Seniority(oldest_at_best) <= best_cost_.seniority;
    const int64_t most_victims = best_cost_.victims - (may_be_younger ? 0 : 1);
    return most_victims == 0 || !sums_.MayFitWithout(node, lowest.largest, most_victims);
  }

  // The pods from which victims must come if they are to beat the best so far.
  std::span<const Victim> Contenders(const PotentialVictims& potential) const {
    if (!best_ || best_cost_.protected_victims > 0) return potential.victims;
    const std::span<const Victim> unprotected = std::span(potential.victims).first(potential.unprotected);
    return {unprotected.begin(), std::ranges::find_if(unprotected, [&](const Victim& victim) {
              return victim.priority > best_cost_.highest_priority;
            })};
  }

  // Whatever else is in the way, the victims must free enough resources.
  bool FreesEnough(NodeId node, std::span<const Victim> victims) {
    sums_.Start(node, nominees_);
    for (const Victim& victim : victims) sums_.RemovePod(victim);
    return !victims.empty() && sums_.Fits();
  }

  Preemption Describe(NodeId node, const PotentialVictims& potential) {
    Preemption preemption{.node = node};
    BudgetCounter counter(cluster_);
    std::ranges::stable_sort(victims_, std::greater(),
                             [&](size_t victim) { return potential.victims[victim].priority; });
    for (const size_t victim : victims_) {
      preemption.victims.push_back(potential.victims[victim].pod);
      preemption.broken_budgets += counter.Overdraws(potential.victims[victim].pod) ? 1 : 0;
    }
    return preemption;
  }

  Cluster& cluster_;
  Framework& framework_;
  PotentialVictimsCache& cache_;
  const Nominees& nominees_;
  const PodClass& pod_;
  bool strict_budgets_;
  std::vector<Preemption>* candidates_;
  bool remove_all_;
  ResourceFitCheck sums_;
  std::optional<Preemption> best_;
  Cost best_cost_;
  std::vector<size_t> victims_;
};

}  // namespace

PluginInputs DefaultPreemption::Inputs() {
  // A budget that was spent may have stood in the way of a preemption.
  const auto allows_more = [](const Object* before, const Object* after) {
    return before && (!after || after->As<PodDisruptionBudget>()->disruptions_allowed >
                                    before->As<PodDisruptionBudget>()->disruptions_allowed);
  };
  return {.watches = {{.kind = &BuiltInKind("PodDisruptionBudget"), .may_help = allows_more}}};
}

DefaultPreemption::DefaultPreemption(const PluginContext& context) : cache_(context.cluster) {
  // Upstream looks at a sample of the nodes, of a size that these set.
  context.args["minCandidateNodesPercentage"].Int32(0, 100);
  context.args["minCandidateNodesAbsolute"].Int32(0);
}

std::optional<Preemption> DefaultPreemption::PostFilter(const PreemptionRequest& request, Cluster& cluster,
                                                        Framework& framework) {
  NodeMask candidates = cluster.nodes().None();
  NodeMask needing_trial = candidates;
  for (const Rejection& first : request.diagnosis.FirstRejections()) {
    if (first.PodRemovalMayResolve()) candidates |= first.nodes;
  }
  for (const Rejection& rejection : request.diagnosis.rejections) {
    if (rejection.BarsPreemption()) candidates -= rejection.nodes;
    if (rejection.resolvable_by != ResolvableBy::kFreeResources) needing_trial |= rejection.nodes;
  }
  if (cluster.fast_paths().caches && candidates.Intersects(needing_trial)) {
    for (const EnabledPlugin<FilterPlugin>& filter : framework.plugins().filters)
      filter.plugin->ExcludeBeyondPreemption(cluster.ClassOf(request.pod), candidates);
  }
  VictimSearch search(request, cluster, framework, cache_);
  cache_.NoteBudgetChanges();

  // The cheap ones first, to set a bound for the rest.
  for (const NodeId node : candidates - needing_trial) search.Consider(node, true);
  for (const NodeId node : (candidates & needing_trial)) search.Consider(node, false);
  return search.TakeBest();
}

}  // namespace stowage
